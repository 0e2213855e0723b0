import { fill, h, problem } from "./dom.js";

const MAX_UPLOAD = 100e6;

export const field = (label, control, help) =>
  h("label", { class: "field" }, h("span", {}, label), control, help && h("small", {}, help));

export const input = (attributes = {}) => h("input", { autocomplete: "off", ...attributes });

/** Each option is [value, text]. */
export const select = (options, chosen, attributes = {}) =>
  h("select", attributes, options.map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text)));

/** A form that shows what `action` gives, or why it failed. */
export function form(fields, verb, action) {
  const outcome = h("div", { class: "outcome", "aria-live": "polite" });
  // A disabled button would lose the keyboard's focus.
  const button = h("button", { class: "primary" }, verb);
  async function onsubmit(event) {
    event.preventDefault();
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    fill(outcome);
    fill(outcome, await action().catch(problem)).scrollIntoView({ block: "nearest" });
    button.ariaDisabled = null;
  }
  // A result stands only beside the values that gave it.
  const oninput = () => fill(outcome);
  return h("form", { onsubmit, oninput }, h("div", { class: "fields" }, fields), button, outcome);
}

/** A request's body with a book in it. An object goes as JSON. */
export function withBook(file, fields) {
  if (file.size > MAX_UPLOAD) throw new Error("The file is over 100 MB. Zip it, or use the command line.");
  const body = new FormData();
  body.append("book", file);
  for (const [name, value] of Object.entries(fields)) {
    body.append(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  return body;
}
