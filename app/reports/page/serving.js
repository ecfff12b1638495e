// The page of a deployment under its load.

const STATE_COLOURS = { waiting: "var(--orange)", running: "var(--blue)", cache: "var(--green)" };

/** Each of `series` is [colour, its value in each period]. */
function overTime({ period_us, duration_us }, series, most, format) {
  const [left, right, top, bottom] = [84, WIDTH - 40, 12, 170];
  const x = linear(duration_us, left, right);
  const y = linear(most, bottom, top);
  const steps = (values) =>
    values.map((value, i) => `${x(i * period_us)},${y(value)} ${x(Math.min((i + 1) * period_us, duration_us))},${y(value)}`).join(" ");
  return picture(bottom + 24, ticksBelow(x, top, bottom, asTime), ticksBeside(y, left, right, format),
    series.map(([stroke, values]) => shape("polyline", { points: steps(values), fill: "none", stroke, "stroke-width": 2 })));
}

function queueSection(serving, pool) {
  const { waiting, running, cache } = pool;
  return section(`queue-${pool.name}`, `The ${pool.name} workers over time`, "Requests on all of them, and the share of their KV cache that is held.",
    key([STATE_COLOURS.running, "running"], [STATE_COLOURS.waiting, "waiting"], [STATE_COLOURS.cache, "KV cache"]),
    overTime(serving, [[STATE_COLOURS.running, running], [STATE_COLOURS.waiting, waiting]], 1.05 * largest([...running, ...waiting]), plain),
    overTime(serving, [[STATE_COLOURS.cache, cache.map((share) => 100 * share)]], 100, (share) => `${share}%`));
}

function requestSection({ requests, duration_us, result }) {
  const [left, right, top] = [84, WIDTH - 40, 8];
  const height = Math.min(14, 360 / requests.length);
  const bottom = top + height * requests.length;
  const x = linear(duration_us, left, right);
  const bars = requests.map(({ id, input, output, sent, first_token, end }, i) => {
    const tip = `request ${id}: ${input} tokens in, ${output} out\nTTFT ${asTime(first_token - sent)}, ${asTime(end - sent)} in all`;
    return [[sent, first_token, STATE_COLOURS.waiting], [first_token, end, STATE_COLOURS.running]].map(([from, to, colour]) =>
      box(x(from), top + height * i, Math.max(x(to) - x(from), 0.5), 0.8 * height, colour, tip));
  });
  return section("requests", "Requests", `${requests.length} of the ${result.serving.requests}, in the order in which they were sent.`,
    key([STATE_COLOURS.waiting, "until the first token"], [STATE_COLOURS.running, "until the last"]),
    picture(bottom + 24, ticksBelow(x, top, bottom, asTime), bars));
}

function servingSections(serving) {
  return [
    section("latency", "Latency", "TTFT is the time to a request's first token, and TPOT the mean time for each later one.", table(serving.latency)),
    section("pools", "The workers", "Means over the whole run.", table(serving.pool_rows)),
    requestSection(serving),
    serving.pools.map((pool) => queueSection(serving, pool)),
    section("question", "What was simulated", "", definitions(entriesOf(serving.question))),
  ];
}

function servingPage(serving) {
  const notes = [...serving.result.warnings, ...serving.result.serving.basis_reasons.slice(0, 2)];
  return [
    html("h1", {}, serving.headline),
    tiles(serving),
    definitions(entriesOf(serving.verdict)),
    notes.length > 0 && html("div", { class: "caution" }, html("ul", {}, notes.map((text) => html("li", {}, text)))),
    servingSections(serving),
  ];
}
