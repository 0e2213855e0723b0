// One run: its front through the generations, and the member that is picked.

import { get, path, poll, post } from "./api.js";
import { badge, empty, facts, fill, h, hint, problem, quiet, redraw, table } from "./dom.js";
import { count, figure, percent } from "./format.js";
import { input } from "./forms.js";
import { frontPlot } from "./front-plot.js";
import { modelPanel } from "./model-panel.js";
import { troubleIn } from "./runs.js";

const isLive = (run) => ["queued", "running", "stopping"].includes(run.state);

export function runView(name, signal) {
  const [heading, trouble, body] = [h("div"), h("div"), h("div")];
  const report = troubleIn(trouble);
  const explorer = frontExplorer(name, report);
  const stop = () => post(path`runs/${name}/stop`).catch(report);
  let shown;

  async function update() {
    const run = await get(path`runs/${name}`);
    const text = JSON.stringify(run);
    if (text === shown) return;
    redraw(heading, runHeading(run, stop));
    if (run.generations.length) {
      await explorer.follow(run.generations);
      if (!explorer.node.isConnected) fill(body, explorer.node);
    } else fill(body, h("section", { class: "card" }, noFront(run)));
    shown = text;
  }

  fill(heading, h("h1", {}, name));
  poll(signal, update, report);
  return [heading, trouble, body];
}

function runHeading(run, stop) {
  const canStop = isLive(run) && run.state !== "stopping";
  const limit = isLive(run) && run.limit ? quiet(` of at most ${count(run.limit)}`) : "";
  return [
    h("div", { class: "title" },
      h("h1", {}, run.run), badge(run.state),
      canStop && h("button", { onclick: stop, "data-key": "stop" }, "Stop"),
      facts([
        ["Loans", count(run.rows)],
        ["Default rate", percent(run.rows && run.bads / run.rows)],
        ["Generation", [count(run.generation), limit]],
        ["Evaluations", count(run.evaluations)],
      ])),
    run.error && problem({ message: run.error }),
    ["stopped", "interrupted"].includes(run.state) &&
      hint("To carry on: ", h("code", {}, `riskfront resume ${run.run}${run.source ? "" : " --data FILE"}`)),
    run.notes.length > 0 && h("details", {},
      h("summary", { "data-key": "notes" }, `Notes on the book (${run.notes.length})`),
      h("ul", {}, run.notes.map((note) => h("li", {}, note)))),
  ];
}

const noFront = (run) =>
  isLive(run)
    ? empty("No front yet", h("p", {}, "The run is preparing its loans. Its first front will appear here."))
    : empty("No front", h("p", {}, "The run ended before it had one."));

/** The plot follows the latest front, and the panel the run's choice, until the user acts on them. */
function frontExplorer(name, report) {
  let [generations, front, picked, held, isPinned, latestRequest] = [[], null, null, null, false, 0];
  const [members, position] = [h("div", { class: "members" }), h("output")];
  const [plot, panel] = [frontPlot(pick), modelPanel()];
  const slider = input({ type: "range", min: 0, "aria-label": "Generation", oninput: slide });
  for (const type of ["focusin", "pointerdown"]) {
    panel.node.addEventListener(type, () => (isPinned = true));
  }

  function pick(id) {
    [picked, isPinned] = [id, true];
    draw();
  }

  function slide() {
    held = slider.value === slider.max ? null : generations[slider.value];
    load().catch(report);
  }

  async function load() {
    const request = ++latestRequest;
    const found = await get(path`runs/${name}/front?generation=${held ?? generations.at(-1)}`);
    if (request !== latestRequest) return;
    front = found;
    draw();
  }

  function draw() {
    if (!isPinned) picked = front.chosen;
    slider.ariaValueText = String(front.generation);
    fill(position, count(front.generation), held === null && quiet(" (latest)"));
    plot.show(front, picked);
    redraw(members, membersTable(front, picked, pick));
    const row = members.querySelector(".picked");
    if (row && panel.model() !== `${name}/${picked}`) requestAnimationFrame(() => reveal(row, members));
    const others = front.members.map(({ id, size }) => [`${name}/${id}`, `Member ${id}, size ${size}`]);
    panel.show(`${name}/${picked}`, others);
  }

  function follow(kept) {
    generations = kept;
    if (!kept.includes(held)) held = null;
    Object.assign(slider, { max: kept.length - 1, disabled: kept.length < 2 });
    slider.value = held === null ? slider.max : kept.indexOf(held);
    return load();
  }

  const node = h("div", {},
    h("section", { class: "card front" },
      h("div", {},
        h("h2", {}, "The best model at each size"), plot.node,
        h("div", { class: "slider" }, quiet("Generation"), slider, position)),
      h("div", { class: "side" }, members,
        hint("Validation loans helped to choose the members, so those figures can run high. Holdout loans only report."))),
    panel.node);
  return { node, follow };
}

function reveal(row, box) {
  const [inner, outer] = [row.getBoundingClientRect(), box.getBoundingClientRect()];
  if (inner.top < outer.top + inner.height || inner.bottom > outer.bottom) {
    box.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}

function membersTable(front, picked, pick) {
  const mixed = new Set(front.members.map((member) => member.family)).size > 1;
  const name = ({ id, family }) => [
    h("button", { class: "link", "data-key": id, "aria-label": `Member ${id}`, "aria-pressed": String(id === picked) }, id),
    mixed && quiet(` ${family}`),
    id === front.chosen && [" ", badge("chosen")],
  ];
  const columns = [
    ["Member", name],
    ["Size", (member) => count(member.size), "n"],
    ["Val. AUC", (member) => figure(member.auc), "n"],
    ["Holdout", (member) => figure(member.holdout_auc), "n"],
  ];
  return table("Members", columns, front.members, ({ id }) => ({
    class: id === picked && "picked",
    onclick: () => pick(id),
  }));
}
