// Published models: the list of names, and one name's versions.

import { get, path } from "./api.js";
import { badge, empty, h, later, redraw, table } from "./dom.js";
import { count, figure, when } from "./format.js";
import { modelPanel } from "./model-panel.js";

const labelOf = ({ name, version }) => `${name}@${version}`;

const COLUMNS = [
  ["From", (version) => version.source, "wide"],
  ["Family", (version) => version.family, "wide"],
  ["Size", (version) => count(version.size), "n"],
  ["Holdout AUC", (version) => figure(version.member?.holdout_auc), "n"],
  ["By", (version) => version.publisher, "wide"],
  ["Published", (version) => when(version.at), "n wide"],
];

export function modelsView() {
  const link = (version) => h("a", { href: path`#/models/${version.name}` }, version.name);
  const list = get("models").then(({ models }) =>
    h("section", { class: "card" }, models.length
      ? table("Published models", [["Name", link], ["Version", (one) => one.version], ...COLUMNS],
        models.map((model) => model.versions[model.version - 1]))
      : empty("Nothing is published yet",
        h("p", {}, "Open a ", h("a", { href: "#/runs" }, "run"), ", pick a member of its front, and choose Publish."))));
  return [h("h1", {}, "Published models"), later(list)];
}

export const modelView = (name) => [h("h1", {}, name), later(get(path`models/${name}`).then(versionsOf))];

function versionsOf(published) {
  const [list, panel] = [h("section", { class: "card" }), modelPanel()];
  const others = published.versions.map((one) => [labelOf(one), labelOf(one)]);
  function pick(picked) {
    const name = ({ version, forced }) => [
      h("button", { class: "link", "data-key": version, "aria-pressed": String(version === picked) }, `Version ${version}`),
      version === published.version && [" ", badge("current")],
      forced && [" ", badge("forced")],
    ];
    const columns = [["Version", name], ...COLUMNS, ["Note", (version) => version.note, "wide"]];
    redraw(list, table("Versions", columns, published.versions.toReversed(), ({ version }) => ({
      class: version === picked && "picked",
      onclick: () => pick(version),
    })));
    panel.show(labelOf({ name: published.name, version: picked }), others);
  }
  pick(published.version);
  return [list, panel.node];
}
