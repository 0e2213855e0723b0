// The list of runs.

import { get, path, poll } from "./api.js";
import { badge, empty, fill, h, problem, redraw, table } from "./dom.js";
import { count, percent, when } from "./format.js";

const COLUMNS = [
  ["Run", ({ run }) => h("a", { href: path`#/runs/${run}`, "data-key": run }, run)],
  ["State", (run) => badge(run.state)],
  ["Family", (run) => (run.made_by[0] === "compare" ? "several" : run.spec.family), "wide"],
  ["Loans", (run) => count(run.rows), "n"],
  ["Default rate", (run) => percent(run.rows && run.bads / run.rows), "n wide"],
  ["Generation", (run) => count(run.generation), "n wide"],
  ["Started", (run) => when(run.created), "n wide"],
];

const noRuns = () =>
  empty("No runs yet",
    h("p", {}, h("a", { href: "#/new" }, "Start a search"), " on a file of loans, or try the bundled ones:"),
    h("pre", {}, "riskfront demo"));

export function runsView(signal) {
  const [list, trouble] = [h("div"), h("div")];
  let shown;
  async function update() {
    const { runs } = await get("runs");
    if (shown === (shown = JSON.stringify(runs))) return;
    const content = runs.length ? table("Runs", COLUMNS, runs.reverse()) : noRuns();
    redraw(list, h("section", { class: "card" }, content));
  }
  poll(signal, update, troubleIn(trouble));
  return [h("h1", {}, "Runs"), trouble, list];
}

/** Show a poll's error, once: a screen reader would read it out again each time. */
export const troubleIn = (box) => (error) => {
  if (box.textContent !== (error?.message ?? "")) fill(box, error && problem(error));
};
