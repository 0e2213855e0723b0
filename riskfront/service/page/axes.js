// Scales and ticks for the plots.

import { svg } from "./dom.js";

export const linear = (low, high, from, to) => (value) =>
  from + ((value - low) / (high - low || 1)) * (to - from);

/** About `wanted` round numbers from `low` to `high`. */
export function ticks(low, high, wanted) {
  const rough = (high - low) / wanted;
  if (!(rough > 0)) return [low];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step || 0);
}

export const line = (points, attributes) =>
  svg("polyline", { points: points.map(([x, y]) => `${x},${y}`).join(" "), ...attributes });

export const label = (x, y, words, anchor = "middle") =>
  svg("text", { x, y, "text-anchor": anchor, "dominant-baseline": "middle" }, words);

/** A horizontal grid line, with its figure on the left. */
export const level = (y, left, right, words) => [
  line([[left, y], [right, y]], { class: "grid" }),
  label(left - 7, y, words, "end"),
];
