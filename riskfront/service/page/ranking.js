// The loan types by risk, with their intervals, and their scores by factor.

import { about, get } from "./api.js";
import { empty, folded, h, hint, quiet, table } from "./dom.js";
import { count, percent, score } from "./format.js";

const [MOST_TYPES, BOOK_SCORE] = [30, 4.5];

export async function rankingTab({ model }) {
  const ranking = await get(about("rank", model)).catch((error) => {
    if (error.status !== 422) throw error;
    return { refusal: error.message };
  });
  if (ranking.refusal) {
    return empty("No ranking for this model",
      h("p", {}, ranking.refusal), h("pre", {}, `riskfront rank ${model} DATA --loan-type COL`));
  }
  return [
    hint(`From all of the run's loans; rank 1 is the safest. Each default rate is drawn towards the book's ${percent(ranking.rate)} (the upright line) as far as the type has few loans. Intervals hold 90%.`),
    folded(ranking.types, MOST_TYPES, "loan types", (types) => [rates(types, ranking), heatMap(types)]),
    ranking.notes.map((note) => hint(note)),
  ];
}

const name = (type) => [h("bdi", {}, type.loan_type), type.thin && quiet(" (thin)")];

function rates(types, ranking) {
  const top = Math.max(ranking.rate, ...ranking.types.map((type) => type.rate_high)) * 1.02;
  const at = (rate) => `${(100 * rate) / top}%`;
  const interval = (type) =>
    h("div", { class: "interval" },
      h("i", { style: { left: at(ranking.rate) } }),
      h("span", { style: { left: at(type.rate_low), width: at(type.rate_high - type.rate_low) } }),
      h("b", { style: { left: at(type.rate) } }));
  return table("Loan types by risk", [
    ["Rank", (type) => type.rank, "n tight"],
    ["Loan type", name, "name"],
    ["Loans", (type) => count(type.loans), "n wide"],
    ["Rate", (type) => percent(type.rate), "n"],
    ["Interval", (type) => `${percent(type.rate_low)}–${percent(type.rate_high)}`, "n"],
    ["", interval, "scale wide"],
    ["Ranks", (type) => `${type.rank_low}–${type.rank_high}`, "n wide"],
    ["Score", (type) => score(type.score), "n wide"],
    ["Band", (type) => type.band, "tight wide"],
  ], types);
}

function heatMap(types) {
  const factors = Object.keys(types[0].factors);
  if (!factors.length) return hint("A run that is given --factors also scores each type by factor.");
  const cell = (factor) => (type) => {
    const excess = type.factors[factor] - BOOK_SCORE;
    const strength = Math.min(55, 18 * Math.abs(excess));
    const background = `color-mix(in srgb, var(${excess > 0 ? "--rust" : "--blue"}) ${strength}%, transparent)`;
    return h(factor === type.most_sensitive ? "strong" : "span", { style: { background } }, score(type.factors[factor]));
  };
  return [
    h("h3", {}, "Scores by factor"),
    hint("A type's risk from 1 to 10 when the model sees only that factor's columns. The book is at 4.5, and twice its odds add 2.5. Each type's highest is bold."),
    table("Scores by factor", [["Loan type", name, "name"], ...factors.map((one) => [one, cell(one), "heat"])], types),
  ];
}
