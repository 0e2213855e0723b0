// A form that scores one applicant.

import { about, post } from "./api.js";
import { badge, facts, h, hint } from "./dom.js";
import { count, percent, short } from "./format.js";
import { field, form, input, select } from "./forms.js";

export function scoreTab({ model, columns }, { memory }) {
  const controls = columns.map((view) => [view.column, control(view, memory.loan)]);
  async function send() {
    const loan = controls.map(([{ name, kind }, { value }]) =>
      [name, value === "" ? null : kind === "number" ? Number(value) : value]);
    return result(await post(about("score", model), Object.fromEntries(loan)));
  }
  const fields = controls.map(([column, node]) => field(column.name, node, range(column)));
  return [
    hint("The form starts from a typical training loan. An empty field counts as missing."),
    form(fields, "Score this applicant", send),
  ];
}

function control({ column, typical }, typed) {
  const value = typed.get(column.name) ?? typical ?? "";
  const oninput = (event) => typed.set(column.name, event.target.value);
  if (column.kind === "number") return input({ type: "number", step: "any", value, oninput });
  return select([["", "(missing)"], ...column.levels.map((level) => [level, level])], value, { oninput });
}

const range = ({ kind, low, high, unit }) =>
  kind === "number" && `Trained on ${short(low)} to ${short(high)} ${unit}`;

const result = (loan) =>
  h("div", { class: "result" },
    facts([
      ["PD", percent(loan.pd)],
      ["Grade", loan.grade],
      ["Points", count(loan.points)],
      ["Decision", badge(loan.decision)],
      ...Object.entries(loan.chances ?? {}).map(([grade, chance]) => [`Chance of ${grade}`, percent(chance)]),
    ]),
    loan.reasons.length
      ? [h("h3", {}, "What raises the PD"), h("ol", {}, loan.reasons.map((reason) => h("li", {}, reason)))]
      : hint("There are no reasons: no value is worse than that of the model's reference loan."));
