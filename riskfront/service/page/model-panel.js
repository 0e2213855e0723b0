// One model, under tabs: read it, compare it, rank and score with it, publish it.

import { about, get } from "./api.js";
import { columnsTab } from "./columns.js";
import { compareTab } from "./compare.js";
import { facts, fill, h, later, problem } from "./dom.js";
import { count, figure, gain } from "./format.js";
import { publishTab } from "./publish.js";
import { rankingTab } from "./ranking.js";
import { rulesTab } from "./rules.js";
import { scoreTab } from "./score.js";

const TABS = {
  Rules: rulesTab,
  "Fuzzy sets": columnsTab,
  "Loan types": rankingTab,
  Compare: compareTab,
  Score: scoreTab,
  Publish: publishTab,
};
const NAMES = Object.keys(TABS);

export function modelPanel() {
  const heading = h("div", { class: "title" });
  const content = h("div", { role: "tabpanel", tabindex: 0 });
  // `memory` keeps what the user has typed from one tab, and one model, to the next.
  const context = { others: [], memory: { loan: new Map() } };
  let [model, reading, open] = [null, null, NAMES[0]];
  const tabs = NAMES.map((name, at) =>
    h("button", { role: "tab", onclick: () => choose(name), onkeydown: (event) => step(event, at) }, name));

  function step({ key }, at) {
    const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key];
    if (next === undefined) return;
    tabs.at(next).focus();
    choose(NAMES.at(next));
  }

  function choose(name) {
    open = content.ariaLabel = name;
    tabs.forEach((tab, at) => {
      tab.ariaSelected = String(NAMES[at] === name);
      tab.tabIndex = NAMES[at] === name ? 0 : -1;
    });
    if (reading) fill(content, later((async () => TABS[name](reading, context))()));
  }

  async function show(wanted, others) {
    context.others = others;
    if (wanted === model) return;
    model = wanted;
    content.inert = true;
    const found = await get(about("show", wanted)).catch((error) => error);
    if (wanted !== model) return;
    content.inert = false;
    reading = found instanceof Error ? null : found;
    fill(heading, h("h2", {}, wanted), reading && summary(reading));
    if (!reading) {
      model = null;
      fill(content, problem(found));
    }
    choose(open);
  }

  const node = h("section", { class: "card model" },
    heading, h("div", { role: "tablist", "aria-label": "Views of the model" }, tabs), content);
  return { node, show, model: () => model };
}

const summary = ({ family, size, member }) =>
  facts([
    ["Family", family],
    ["Size", count(size)],
    ["Validation AUC", figure(member?.auc)],
    ["Holdout AUC", figure(member?.holdout_auc)],
    ["Over baseline, 95%", gain(member?.holdout_gain)],
  ]);
