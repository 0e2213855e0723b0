// Two models side by side.

import { about, get } from "./api.js";
import { empty, fill, h, hint, later, table } from "./dom.js";
import { count, figure, gain, loss } from "./format.js";
import { field, select } from "./forms.js";
import { inWords } from "./rules.js";

const COLUMNS = [
  ["Model", (one) => one.model],
  ["Family", (one) => one.family, "wide"],
  ["Size", (one) => count(one.size), "n"],
  ["Columns", (one) => count(one.columns.length), "n wide"],
  ["Val. loss", ({ member }) => loss(member?.loss), "n wide"],
  ["Val. AUC", ({ member }) => figure(member?.auc), "n"],
  ["Holdout AUC", ({ member }) => figure(member?.holdout_auc), "n"],
  ["Over baseline", ({ member }) => gain(member?.holdout_gain), "n wide"],
];

export async function compareTab(reading, { others, memory }) {
  const { models } = await get("models");
  const published = models.map(({ name, version }) => [`${name}@${version}`, `${name}@${version}, published`]);
  const choices = new Map([...published, ...others].filter(([model]) => model !== reading.model));
  if (!choices.size) return empty("Nothing to compare with", h("p", {}, "This is the only model here."));
  const neighbour = others[others.findIndex(([model]) => model === reading.model) - 1]?.[0];
  const picker = select([...choices], choices.has(memory.rival) ? memory.rival : neighbour, {
    onchange() {
      memory.rival = picker.value;
      load();
    },
  });
  const result = h("div");
  const load = () => fill(result, later(get(about("show", picker.value)).then((other) => both(reading, other))));
  return [h("div", { class: "fields" }, field("Compare with", picker)), load()];
}

const both = (first, second) => [
  table("Figures of both models", COLUMNS, [first, second]),
  hint("Each model's figures are from its own run's loans. ",
    first.table && second.table && "A shaded rule has conditions that the other model lacks."),
  h("div", { class: "pair" }, [[first, second], [second, first]].map(([one, other]) =>
    h("div", {}, h("h3", {}, one.model), inWords(one, other)))),
];
