// From the address to a view: #/runs, #/runs/RUN, #/models, #/models/NAME or #/new.

import { hasToken, setToken } from "./api.js";
import { empty, fill, h, hint } from "./dom.js";
import { field, form, input } from "./forms.js";
import { modelsView, modelView } from "./models.js";
import { runView } from "./run.js";
import { runsView } from "./runs.js";
import { searchView } from "./search.js";

const main = document.querySelector("main");
let leaving = new AbortController();

function viewOf(section, name, signal) {
  if (section === "runs") return name ? runView(name, signal) : runsView(signal);
  if (section === "models") return name ? modelView(name) : modelsView();
  if (section === "new") return searchView();
  return empty("There is no such page", h("a", { href: "#/runs" }, "Go to the runs"));
}

function route() {
  leaving.abort();
  leaving = new AbortController();
  const [, section = "runs", escaped = ""] = location.hash.split("/");
  const name = new URLSearchParams(`name=${escaped.replaceAll("+", "%2B")}`).get("name");
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  }
  document.title = `${name || section} · riskfront`;
  fill(main, viewOf(section || "runs", name, leaving.signal));
}

function askForToken() {
  leaving.abort();
  const token = input({ type: "password", required: true, pattern: "[ -~]+" });
  async function enter() {
    setToken(token.value.trim());
    route();
  }
  fill(main, h("section", { class: "card narrow" },
    h("h1", {}, "This server needs its token"),
    hint("It is the RISKFRONT_TOKEN that the server was started with. This tab keeps it until you close it."),
    hasToken() && h("p", { class: "problem", role: "alert" }, "That token is wrong."),
    form(field("Token", token), "Continue", enter)));
  token.focus();
}

addEventListener("hashchange", () => {
  route();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
addEventListener("tokenneeded", askForToken);
route();
