// Elements, numbers and charts that the sections are built from. Strings only ever become text.

const WIDTH = 1032;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const picture = (height, ...children) =>
  shape("svg", { viewBox: `0 0 ${WIDTH} ${height}`, width: WIDTH, height }, children);
const box = (x, y, width, height, fill, tip) =>
  shape("rect", { x, y, width: Math.max(width, 0), height, fill }, tip && shape("title", {}, tip));
const line = (x1, y1, x2, y2, style = { class: "grid" }) => shape("line", { x1, y1, x2, y2, ...style });
const label = (x, y, text, anchor = "start", more = {}) => shape("text", { x, y, "text-anchor": anchor, ...more }, text);
const DASHED = { stroke: "var(--red)", "stroke-dasharray": "5 4" };

const section = (id, title, about, ...children) =>
  html("section", { id }, html("h2", {}, title), html("p", { class: "about" }, about), children);

function swatch(background, kind = "") {
  const element = html("i", { class: kind });
  element.style.background = background;
  return element;
}
const key = (...entries) =>
  html("div", { class: "key" }, entries.map(([colour, text]) => html("span", {}, swatch(colour), text)));

const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const total = (values) => values.reduce((a, b) => a + b, 0);
const upTo = (count) => Array.from({ length: count }, (_, i) => i);
const spaced = (name) => name.replaceAll("_", " ");

const UNITS = { time: { us: 1, ms: 1e3, s: 1e6 }, size: { B: 1, kB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12 } };
const plain = (value) => String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(3)));
function inUnits(value, units) {
  const all = Object.entries(units);
  const [name, size] = all.findLast(([, size]) => size <= Math.abs(value)) ?? all[0];
  return value === 0 ? "0" : `${plain(value / size)} ${name}`;
}
const asTime = (us) => inUnits(us, UNITS.time);
const asSize = (bytes) => inUnits(bytes, UNITS.size);

// From pale to dark, so that it reads in grey too.
const RAMP = [[241, 245, 249], [250, 222, 150], [236, 140, 60], [178, 44, 44], [84, 16, 60]];
function heat(share) {
  const place = Math.min(Math.max(share, 0), 1) * (RAMP.length - 1);
  const i = Math.min(Math.floor(place), RAMP.length - 2);
  return `rgb(${RAMP[i].map((low, c) => Math.round(low + (RAMP[i + 1][c] - low) * (place - i)))})`;
}
const heatKey = (low, high) =>
  html("div", { class: "key" },
    html("span", {}, low, swatch(`linear-gradient(to right, ${RAMP.map((c) => `rgb(${c})`)})`, "ramp"), high));

/** Maps 0 to `most` onto the pixels `from` to `to`, with round ticks. */
function linear(most, from, to) {
  const top = most || 1;
  const power = 10 ** Math.floor(Math.log10(top / 6));
  const step = [1, 2, 5, 10].find((factor) => factor * power * 6 >= top) * power;
  const ticks = upTo(Math.floor(top / step) + 1).map((i) => i * step);
  return Object.assign((value) => from + ((to - from) * value) / top, { ticks });
}

/** The same by ratios, from `least` on. */
function logarithmic(least, most, from, to) {
  const first = Math.floor(Math.log10(least));
  const factors = most / least > 300 ? [1] : most / least > 12 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7];
  const ticks = upTo(Math.ceil(Math.log10(most)) - first + 1)
    .flatMap((i) => factors.map((factor) => factor * 10 ** (first + i)))
    .filter((tick) => tick >= least && tick <= most);
  return Object.assign((value) => from + ((to - from) * Math.log(value / least)) / Math.log(most / least), { ticks });
}

const ticksBelow = (x, top, bottom, format) =>
  x.ticks.map((tick) => [line(x(tick), top, x(tick), bottom), label(x(tick), bottom + 16, format(tick), "middle")]);
const ticksBeside = (y, left, right, format) =>
  y.ticks.map((tick) => [line(left, y(tick), right, y(tick)), label(left - 8, y(tick) + 4, format(tick), "end")]);

/** Each row has a `name`, a `note`, and `spans` of [start, end, colour]. `mark` is [value, text]. */
function barChart(rows, format, mark) {
  const top = mark ? 20 : 0;
  const bottom = top + 26 * rows.length;
  const ends = rows.flatMap((row) => row.spans.map((span) => span[1]));
  const x = linear(largest([...ends, mark ? mark[0] : 0]), 210, WIDTH - 150);
  const bars = rows.map(({ name, note, spans }, i) => [
    label(200, top + 26 * i + 17, name, "end"),
    spans.map(([start, end, colour]) => box(x(start), top + 26 * i + 4, x(end) - x(start), 18, colour, note)),
    label(x(spans.at(-1)[1]) + 6, top + 26 * i + 17, note, "start", { class: "strong" }),
  ]);
  return picture(bottom + 22, ticksBelow(x, top, bottom, format),
    mark && [line(x(mark[0]), top - 4, x(mark[0]), bottom, DASHED), label(x(mark[0]), 12, mark[1], "middle")], bars);
}

/** The number in a cell such as "47.2 ms" or "3=", or NaN. */
function numberIn(cell) {
  const [, digits, unit] = /^(-?[\d.]+(?:e[-+]?\d+)?) ?(\S*)$/.exec(cell) ?? [];
  return Number(digits) * (UNITS.time[unit] ?? UNITS.size[unit] ?? 1);
}

/** The first row has the headings, and a click on one sorts by it. */
function table([headings, ...cells], toneOf = () => "") {
  const isNumeric = headings.map((_, c) =>
    cells.some((row) => row[c]) && cells.every((row) => !row[c] || !isNaN(numberIn(row[c]))));
  const align = (c) => (isNumeric[c] ? "number" : "");
  const rows = cells.map((row) =>
    html("tr", {}, row.map((cell, c) => html("td", { class: `${align(c)} ${toneOf(cell)}` }, cell))));
  const body = html("tbody", {}, rows);
  const heads = headings.map((text, c) => html("th", { class: align(c) }, html("button", {}, text)));
  heads.forEach((head, c) => head.addEventListener("click", () => {
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heads) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = (a, b) => (isNumeric[c] ? (numberIn(a) || 0) - (numberIn(b) || 0) : a.localeCompare(b));
    for (const i of upTo(rows.length).sort((a, b) => sign * order(cells[a][c], cells[b][c]))) body.append(rows[i]);
  }));
  return html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, heads)), body));
}

/** [heading, text] for each heading of a text report, which fills its first 11 columns. */
function entriesOf(report) {
  const entries = [];
  for (const row of report.trimEnd().split("\n")) {
    if (row[0] === " ") entries.at(-1)[1] += "\n" + row.slice(11);
    else entries.push([row.slice(0, 11).trim(), row.slice(11)]);
  }
  return entries;
}

const definitions = (entries) =>
  html("dl", {}, entries.map(([name, text, kind = ""]) => [html("dt", {}, name), html("dd", { class: kind }, text)]));
