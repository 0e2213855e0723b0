// A form that publishes a model under a name.

import { path, post } from "./api.js";
import { h, hint } from "./dom.js";
import { field, form, input, withBook } from "./forms.js";

/** The server's refusals name the command's flags. */
function inFormWords({ message }) {
  throw new Error(message.replace(/--data( FILE)?/, "“Trial loans”").replace("--force", "“Override objections”"));
}

export function publishTab({ model }) {
  const [name, publisher, approver, note] = [input({ required: true }), input(), input(), input()];
  const [book, force] = [input({ type: "file" }), input({ type: "checkbox" })];
  async function send() {
    const order = { model, force: force.checked };
    for (const [key, { value }] of Object.entries({ publisher, approver, note })) {
      if (value.trim()) order[key] = value.trim();
    }
    const route = path`models/${name.value.trim()}/publish`;
    const [file] = book.files;
    const version = await (file ? post(`${route}-after-trial`, withBook(file, { order })) : post(route, order))
      .catch(inFormWords);
    force.checked = false;
    return h("p", { class: "success" }, `Published ${model} as `,
      h("a", { href: path`#/models/${version.name}` }, `${version.name}@${version.version}`), ".");
  }
  return [
    hint("A version never changes, and the name then means it for everyone who scores with that name."),
    form([
      field("Name", name, "Such as retail"),
      field("Published by", publisher),
      field("Approved by", approver),
      field("Note", note),
      field("Trial loans", book, "Needed to replace a version: loans that neither model was trained on"),
      h("label", { class: "check" }, force, "Override objections (this is recorded)"),
    ], "Publish", send),
  ];
}
