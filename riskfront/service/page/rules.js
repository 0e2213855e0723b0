// A model in words.

import { folded, h, hint, quiet, table } from "./dom.js";
import { exact, percent } from "./format.js";

const [MOST_RULES, MOST_LINES] = [16, 48];

export const rulesTab = (reading) => [
  inWords(reading),
  reading.table && hint(reading.table.how_to_read),
  hint(`A loan is refused from a PD of ${percent(reading.cutoff)}.`),
];

/** With `other`, the rules whose conditions that model lacks are marked. */
export function inWords(reading, other) {
  if (!reading.table) {
    return folded(reading.text.split("\n"), MOST_LINES, "lines", (lines) => h("pre", {}, lines.join("\n")));
  }
  const { base, rules } = reading.table;
  const identity = (rule) => JSON.stringify(rule.conditions.toSorted());
  const shared = other?.table && new Set(other.table.rules.map(identity));
  const isOwn = (rule) => Boolean(shared && rule.conditions && !shared.has(identity(rule)));
  const largest = Math.max(...rules.map((rule) => Math.abs(rule.weight)));
  const columns = [
    ["Rule", (rule, at) => at > 0 && quiet(at), "n tight"],
    ["Log-odds", (rule) => exact(rule.weight), "n tight"],
    !other && ["", (rule) => rule.conditions && weightBar(rule.weight, largest), "weight wide"],
    ["If", (rule) => (rule.conditions ? conditions(rule, isOwn(rule)) : quiet("always"))],
  ].filter(Boolean);
  return folded(rules, MOST_RULES, "rules", (some) =>
    table(`Rules of ${reading.model}`, columns, [{ weight: base }, ...some], (rule) => ({
      class: isOwn(rule) && "own",
    })));
}

const conditions = (rule, isOwn) => [
  rule.conditions.map((words, at) => h("div", {}, at > 0 && quiet("and "), h("bdi", {}, words))),
  isOwn && h("span", { class: "unseen" }, "Only in this model."),
];

const weightBar = (weight, largest) =>
  h("span", {
    class: weight > 0 ? "worse" : "better",
    style: { width: `${(50 * Math.abs(weight)) / largest}%` },
  });
