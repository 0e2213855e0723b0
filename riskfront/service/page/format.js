// Numbers as text. A figure that is missing is a dash.

function format(options) {
  const { format } = new Intl.NumberFormat("en", options);
  return (value) => (value == null ? "–" : format(value).replace("-", "−"));
}

const places = (digits) => ({ minimumFractionDigits: digits, maximumFractionDigits: digits });

export const count = format({ maximumFractionDigits: 0 });
export const score = format(places(2));
export const figure = format(places(3));
export const loss = format(places(4));
export const signed = format({ ...places(3), signDisplay: "always" });
export const exact = format({ minimumFractionDigits: 3, maximumFractionDigits: 20, signDisplay: "always" });
export const percent = format({ ...places(1), style: "percent" });
export const roughPercent = format({ maximumSignificantDigits: 3, style: "percent" });
export const short = format({ maximumSignificantDigits: 4, notation: "compact" });

export const gain = (estimate) =>
  estimate ? `${signed(estimate.value)} ± ${figure(estimate.high - estimate.value)}` : "–";

export const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
