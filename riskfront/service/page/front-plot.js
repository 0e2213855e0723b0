// Validation AUC against size, on a log axis. Arrow keys move along the front.

import { label, level, line, linear, ticks } from "./axes.js";
import { fill, h, redraw, svg } from "./dom.js";
import { count, figure, score } from "./format.js";

export const FAMILIES = ["rules", "mamdani", "fis", "anfis", "trees", "net", "immune"];
const SHAPES = [
  "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
  "M-4-4h8v8h-8z",
  "M0-5.5 5 4h-10z",
  "M0-5.5 5.5 0 0 5.5-5.5 0z",
  "M0 5.5 5-4h-10z",
  "M-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z",
  "M5.5 0-4 5v-10z",
  "M-5.5 0 4 5v-10z",
];
const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [290, 46, 12, 24, 40];
const REACH = 24;
const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

function marker(family) {
  const at = FAMILIES.includes(family) ? FAMILIES.indexOf(family) : FAMILIES.length;
  return svg("path", { d: SHAPES[at], class: `marker colour-${at}` });
}

export function frontPlot(pick) {
  const [canvas, legend] = [h("div", { class: "canvas" }), h("p", { class: "legend" })];
  let shown;
  // The axes only ever widen, so that the eye can follow the front from one generation to the next.
  const span = { low: 1, high: 0, largest: 4 };

  function draw() {
    if (shown && canvas.clientWidth) redraw(canvas, chart(...shown, span, canvas.clientWidth, pick));
  }

  function show(front, picked) {
    const aucs = [front.baseline.validation.auc, ...front.members.map((member) => member.auc)];
    span.low = Math.min(span.low, ...aucs);
    span.high = Math.max(span.high, ...aucs);
    span.largest = Math.max(span.largest, ...front.members.map((member) => member.size));
    shown = [front, picked];
    fill(legend, keys(front));
    draw();
  }

  new ResizeObserver(draw).observe(canvas);
  return { node: h("div", {}, legend, canvas), show };
}

export const key = (drawing, words) =>
  h("span", {}, svg("svg", { viewBox: "-9 -7 18 14", "aria-hidden": "true" }, drawing), words);

function keys({ members, baseline }) {
  const families = [...new Set(members.map((member) => member.family))];
  const words = `logistic baseline: ${figure(baseline.validation.auc)} at size ${count(baseline.size)}`;
  return [
    families.map((family) => key(marker(family), family)),
    key(line([[-9, 0], [9, 0]], { class: "baseline" }), words),
  ];
}

function chart(front, picked, span, width, pick) {
  const margin = Math.max(0.004, (span.high - span.low) * 0.07);
  const [low, high] = [span.low - margin, span.high + margin];
  const y = linear(low, high, HEIGHT - BOTTOM, TOP);
  const along = linear(0, Math.log(span.largest), LEFT + 14, width - RIGHT - 10);
  const x = (size) => along(Math.log(Math.max(1, size)));
  const steps = x(9) - x(8) > 20 ? [1, 2, 3, 4, 5, 6, 7, 8, 9] : x(2) - x(1) > 28 ? [1, 2, 5] : [1];
  const sizes = [1, 10, 100, 1e3, 1e4, 1e5]
    .flatMap((power) => steps.map((step) => step * power))
    .filter((size) => size <= span.largest);
  const { members } = front;
  const stop = members.find(({ id }) => id === picked) ?? members[0];
  const baseline = y(front.baseline.validation.auc);

  function point(member, at) {
    const words = `Member ${member.id}: ${member.family}, size ${member.size}, AUC ${figure(member.auc)}`;
    function onkeydown(event) {
      const next = members[at + (["Enter", " "].includes(event.key) ? 0 : STEPS[event.key])];
      if (!next) return;
      event.preventDefault();
      this.parentNode.children[members.indexOf(next)].focus();
      pick(next.id);
    }
    const attributes = {
      class: "member", role: "radio", "aria-checked": String(member.id === picked), "aria-label": words,
      tabindex: member === stop ? 0 : -1, "data-key": member.id, onkeydown,
      transform: `translate(${x(member.size)} ${y(member.auc)})`,
    };
    return svg("g", attributes, svg("title", {}, words), svg("circle", { r: 9 }), marker(member.family));
  }

  // Markers are small and may overlap, so a click picks the nearest.
  function onclick({ clientX, clientY }) {
    const { left, top } = this.getBoundingClientRect();
    const distances = members.map(({ size, auc }) => Math.hypot(left + x(size) - clientX, top + y(auc) - clientY));
    const nearest = Math.min(...distances);
    if (nearest < REACH) pick(members[distances.indexOf(nearest)].id);
  }

  return svg("svg", { width, height: HEIGHT, onclick, role: "group", "aria-label": "Validation AUC against size" },
    svg("g", { "aria-hidden": "true" },
      ticks(low, high, 9).filter((auc) => auc <= 1).map((auc) => level(y(auc), LEFT, width - RIGHT, (high - low > 0.05 ? score : figure)(auc))),
      sizes.map((size) => label(x(size), HEIGHT - BOTTOM + 12, count(size))),
      label(0, 8, "Validation AUC", "start"),
      label((LEFT + width) / 2, HEIGHT - 8, "Size: things that a reader must check"),
      line([[LEFT, baseline], [width - RIGHT, baseline]], { class: "baseline" }),
      line(members.map((member) => [x(member.size), y(member.auc)]), { class: "frontier" })),
    svg("g", { role: "radiogroup", "aria-label": "Members" }, members.map(point)));
}
