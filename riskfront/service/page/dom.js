// Building elements. A string always becomes a text node, so users' text can't become markup.

const SVG = "http://www.w3.org/2000/svg";

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

/** Replace a node's children. Lists are flattened, and false, null and undefined left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((one) => one != null && one !== false));
  return node;
}

export const h = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS(SVG, tag), attributes, children);

/** Refill a node, and hand the focus on to the new element with the same `data-key`. */
export function redraw(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(node, children);
  const heir = [...node.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  heir?.focus({ preventScroll: true });
}

export const quiet = (...words) => h("span", { class: "quiet" }, words);
export const hint = (...words) => h("p", { class: "hint" }, words);
export const problem = (error) => h("p", { class: "problem", role: "alert" }, error.message);
export const badge = (word) => h("span", { class: "badge", "data-word": word }, word);
export const empty = (title, ...words) => h("div", { class: "empty" }, h("h2", {}, title), words);

export const facts = (pairs) =>
  h("dl", { class: "facts" }, pairs.map(([name, value]) =>
    h("div", {}, h("dt", {}, name), h("dd", {}, value))));

/** Each column is [heading, record => cell, class]. */
export function table(label, columns, records, rowAttributes = () => ({})) {
  const headings = columns.map(([name, , kind]) => h("th", { scope: "col", class: kind }, name));
  const rows = records.map((record, at) =>
    h("tr", rowAttributes(record), columns.map(([, cell, kind]) =>
      h("td", { class: kind }, cell(record, at)))));
  return h("div", { class: "scroll", role: "group", "aria-label": label },
    h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows)));
}

/** Show `draw(first few)`, with a button for the rest. */
export function folded(items, most, noun, draw) {
  if (items.length <= most * 1.25) return draw(items);
  const box = h("div", { tabindex: -1 });
  const unfold = () => fill(box, draw(items)).focus({ preventScroll: true });
  return fill(box, draw(items.slice(0, most)),
    h("button", { class: "more", onclick: unfold }, `Show all ${items.length} ${noun}`));
}

/** A box that shows what the promise gives, or why it failed. */
export function later(promise) {
  const box = h("div", { "aria-busy": "true" }, hint("Loading…"));
  promise
    .then((content) => fill(box, content), (error) => fill(box, problem(error)))
    .then(() => box.removeAttribute("aria-busy"));
  return box;
}
