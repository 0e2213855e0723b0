// A form that starts a search on an uploaded book.

import { path, post } from "./api.js";
import { h, hint } from "./dom.js";
import { field, form, input, select, withBook } from "./forms.js";
import { FAMILIES } from "./front-plot.js";

const list = (text) => text.split(",").map((part) => part.trim()).filter(Boolean);

function moreSettings(text) {
  try {
    return JSON.parse(text || "{}");
  } catch (error) {
    throw new Error(`More settings must be JSON: ${error.message}`);
  }
}

export function searchView() {
  const [book, name, more] = [input({ type: "file", required: true }), input(), input()];
  // Each is [the spec's name for it, label, control, help, how to read its text].
  const settings = [
    ["target", "Outcome column", input({ required: true }), "Such as default"],
    ["bad", "Bad outcomes", input(), "Unless it is plain which they are", list],
    ["good", "Good outcomes", input(), "If there are more than two outcomes", list],
    ["loan_type", "Loan type column", input(), "To rank the loan types"],
    ["ignore", "Columns to ignore", input(), "With commas between", list],
    ["protected", "Protected columns", input(), "Left out, and checked for fairness", list],
    ["family", "Family", select(FAMILIES.map((family) => [family, family]))],
    ["max_size", "Largest size", input({ type: "number", min: 1 }), "Default: no limit", Number],
    ["generations", "Generations", input({ type: "number", min: 0 }), "Default: until nothing is gained", Number],
  ];
  async function send() {
    const spec = {};
    for (const [key, , { value }, , read = String] of settings) {
      if (value.trim()) spec[key] = read(value.trim());
    }
    const fields = { spec: { ...spec, ...moreSettings(more.value.trim()) }, name: name.value.trim() };
    const { run } = await post("runs", withBook(book.files[0], fields));
    location.hash = path`#/runs/${run}`;
  }
  return [
    h("h1", {}, "New search"),
    h("section", { class: "card" },
      hint("The search runs on the server, or on its cluster. The store never holds a loan."),
      form([
        field("Loans", book, "CSV, Excel or Parquet, up to 100 MB"),
        field("Run name", name, "Default: made up"),
        settings.map(([, label, control, help]) => field(label, control, help)),
        field("More settings", more, 'As JSON: {"seed": 1, "encoding": "cp1252"}'),
      ], "Start the search", send)),
  ];
}
