// Each column's fuzzy sets, and the typical loan's PD as that column changes.

import { label, level, line, linear, ticks } from "./axes.js";
import { folded, h, hint, quiet, svg } from "./dom.js";
import { percent, roughPercent, short } from "./format.js";
import { key } from "./front-plot.js";

const [MOST_COLUMNS, MOST_LEVELS] = [16, 6];
const [WIDTH, LEFT, RIGHT, SETS_HEIGHT, PD_HEIGHT] = [320, 44, 306, 76, 120];

export function columnsTab({ columns }) {
  // One scale for all, so that the panels can be compared.
  const top = columns.reduce((most, view) => Math.max(most, ...view.pds), 0) * 1.05;
  return [
    hint("Each panel gives the PD of a typical training loan as one column changes, with a number's fuzzy sets above it. The columns that move that PD most come first."),
    folded(columns, MOST_COLUMNS, "columns", (views) =>
      h("div", { class: "panels" }, views.map((view) => panel(view, top)))),
  ];
}

function panel(view, top) {
  const { name, unit, kind } = view.column;
  const hidden = view.set_count > view.sets.length && ` ${view.sets.length} of ${view.set_count} sets`;
  return h("figure", {},
    h("figcaption", {}, h("bdi", {}, name), unit && ` (${unit})`, quiet(hidden)),
    kind === "number" ? curves(view, top) : levels(view, top));
}

function curves({ column, values, pds, sets }, top) {
  const x = linear(values[0], values.at(-1), LEFT, RIGHT);
  const start = sets.length ? SETS_HEIGHT : 0;
  const degree = linear(0, 1, SETS_HEIGHT - 18, 8);
  const pd = linear(0, top, start + PD_HEIGHT - 20, start + 14);
  const curve = (heights, y, style) => line(values.map((value, at) => [x(value), y(heights[at])]), style);
  const style = (at) => ({ class: `curve colour-${at} dash-${at % 3}` });
  const words = `PD goes from ${percent(pds[0])} to ${percent(pds.at(-1))} as ${column.name} rises`;
  return [
    h("p", { class: "legend" }, sets.map((set, at) => key(line([[-9, 0], [9, 0]], style(at)), set.word))),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${start + PD_HEIGHT}`, role: "img", "aria-label": words },
      sets.length > 0 && [0, 1].map((end) => level(degree(end), LEFT, RIGHT, end)),
      sets.map((set, at) => curve(set.degrees, degree, style(at))),
      ticks(0, top, 4).map((tick) => level(pd(tick), LEFT, RIGHT, roughPercent(tick))),
      label(LEFT, start + 4, "PD", "start"),
      curve(pds, pd, { class: "curve" }),
      ticks(values[0], values.at(-1), 6).map((tick) => label(x(tick), start + PD_HEIGHT - 7, short(tick)))),
  ];
}

const levels = ({ values, pds }, top) =>
  folded(values, MOST_LEVELS, "categories", (some) =>
    h("div", { class: "levels" }, some.map((value, at) => [
      h("bdi", {}, value),
      h("span", { class: "bar", style: { width: `${(100 * pds[at]) / top}%` } }),
      h("span", { class: "n" }, percent(pds[at])),
    ])));
