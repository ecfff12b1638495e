// Runs after a report's own script, and replaces the page with what a reader would see, as JSON.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const cross = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 4 && b.top < a.bottom - 4;

const flaws = [];
if (document.documentElement.scrollWidth > innerWidth) flaws.push("the page scrolls sideways");
if (/NaN|undefined|Infinity|\[object/.test(document.querySelector("main").innerHTML)) flaws.push("a value is missing");
for (const chart of all("svg")) {
  const frame = chart.getBoundingClientRect();
  const labels = all("text", chart).map((text) => [text.textContent, text.getBoundingClientRect()]);
  labels.forEach(([text, box], i) => {
    if (box.left < frame.left - 1 || box.right > frame.right + 1) flaws.push(`"${text}" is cut off`);
    for (const [other, its] of labels.slice(0, i)) if (cross(box, its)) flaws.push(`"${text}" covers "${other}"`);
  });
}

// For each heading of the ranking, its column after two clicks.
const sorted = Object.fromEntries(all("#ranking th").map((head, c) => {
  head.click();
  head.click();
  return [head.textContent, all("#ranking tbody tr").map((row) => row.children[c].textContent)];
}));

const facts = {
  flaws, sorted,
  text: document.querySelector("main").innerText,
  height: document.documentElement.scrollHeight,
  sections: all("section").map((section) => section.id),
  dots: all("#front circle").length,
  tips: all("#links title, #pipeline title").map((tip) => tip.textContent),
  foreign: all("[src], [href], [onerror], main script").length,
};
document.documentElement.textContent = `FACTS ${JSON.stringify(facts).replace(/[<>&\u00a0]/g, (c) =>
  `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`)} END`;
