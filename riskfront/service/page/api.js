// Calls to the server. The token lives in this tab only, and never in a cookie or an address.

const POLL_MILLISECONDS = 1000;

export const setToken = (token) => sessionStorage.setItem("token", token);
export const hasToken = () => sessionStorage.getItem("token") !== null;

/** A template tag that escapes each value as a part of an address. */
export const path = (texts, ...values) => String.raw(texts, ...values.map(encodeURIComponent));

/** A model's name keeps its slash, which some proxies refuse in escaped form. */
export const about = (route, model) =>
  `${route}/${model.split("/").map(encodeURIComponent).join("/")}`;

export const get = (route) => call(route, {});

export function post(route, body = {}) {
  if (body instanceof FormData) return call(route, { method: "POST", body });
  const headers = { "content-type": "application/json" };
  return call(route, { method: "POST", body: JSON.stringify(body), headers });
}

async function call(route, { headers = {}, ...options }) {
  if (hasToken()) headers.authorization = `Bearer ${sessionStorage.getItem("token")}`;
  const response = await fetch(`api/${route}`, { ...options, headers }).catch(() => {
    throw new Error("The server doesn't answer. Is riskfront serve still running?");
  });
  if (response.ok) return response.json();
  if (response.status === 401) dispatchEvent(new Event("tokenneeded"));
  const { detail = `${response.status} ${response.statusText}` } =
    await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail), { status: response.status });
}

/** Call `step` every second, while the tab is in view, until the signal is aborted. */
export async function poll(signal, step, onError) {
  while (!signal.aborted) {
    await step().then(() => onError(null), onError);
    do await new Promise((wake) => setTimeout(wake, POLL_MILLISECONDS));
    while (document.hidden && !signal.aborted);
  }
}
