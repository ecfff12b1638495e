// The sections on a training step.

const SLOT_COLOURS = {
  forward: "var(--blue)", backward: "var(--green)", "forward and backward": "var(--orange)",
  "input gradients": "#6cc3a0", "weight gradients": "#7a4fa3",
};
const kindOf = (text) => text.split(":")[0];

/** The stages from `from` to `to`. */
function stagesOver({ slots, reducing, updating }, { step, parallel }, from, to) {
  const [left, right, top] = [70, WIDTH - 30, 4];
  const height = Math.max(Math.min(24, 320 / parallel.pipeline), 3);
  const bottom = top + height * parallel.pipeline;
  const scale = linear(to - from, left, right);
  const x = (time) => scale(Math.min(Math.max(time, from), to) - from);
  const bar = (y, tall, start, end, colour, tip) =>
    end > from && start < to && box(x(start), y, Math.max(x(end) - x(start) - 0.6, 0.4), tall, colour, `${tip}, ${asTime(end - start)}`);
  const every = Math.ceil(14 / height);
  return picture(bottom + 24, ticksBelow(scale, top, bottom, (time) => (from > 0 && time > 0 ? "+" : "") + asTime(time || from)),
    upTo(parallel.pipeline).filter((stage) => stage % every === 0).map((stage) =>
      label(left - 8, top + height * (stage + 0.5) + 4, `stage ${stage}`, "end")),
    slots.map(([stage, start, end, text]) => bar(top + height * stage, 0.85 * height, start, end, SLOT_COLOURS[kindOf(text)], text)),
    bar(top, bottom - top, reducing, updating, "var(--red)", "reducing gradients"),
    bar(top, bottom - top, updating, step.time_us, "var(--grey)", "the optimizer"));
}

function pipelineSection({ pipeline, result }) {
  if (!pipeline) return null;
  const { step } = result;
  const [from, to] = pipeline.cut;
  const kinds = new Set(pipeline.slots.map((slot) => kindOf(slot[3])));
  return section("pipeline", "The pipeline",
    `Each bar is a micro-batch in a chunk of layers, in the order of ${step.schedule}. White is waiting: the bubble is ${(100 * step.bubble).toFixed(1)}% of the step.` +
      (from < to ? " The pictures are of its start and its end; the middle repeats itself." : ""),
    key(...Object.entries(SLOT_COLOURS).filter(([kind]) => kinds.has(kind)).map(([kind, colour]) => [colour, kind]),
      ["var(--red)", "gradients still being reduced"], ["var(--grey)", "the optimizer"]),
    stagesOver(pipeline, result, 0, from), from < to && stagesOver(pipeline, result, to, step.time_us));
}

function exposedSection({ result: { step } }) {
  if (!step?.exposed_us) return null;
  const rows = Object.entries(step.exposed_us).map(([name, us]) => ({
    name: name === "host" ? "the host" : `${name} parallelism`,
    note: `${asTime(us)}, ${((100 * us) / step.time_us).toFixed(1)}%`,
    spans: [[0, us, name === "host" ? "var(--grey)" : "var(--blue)"]],
  }));
  return section("exposed", "What is not hidden", "What the step would save if that communication, or the host's work, took no time.", barChart(rows, asTime));
}

function stagesSection({ result: { memory } }) {
  if (!(memory?.stage_bytes?.length > 1)) return null;
  const capacity = memory.capacity_bytes;
  const rows = memory.stage_bytes.map((size, stage) =>
    ({ name: `stage ${stage}`, note: asSize(size), spans: [[0, size, capacity && size > capacity ? "var(--red)" : "var(--blue)"]] }));
  return section("stages", "Memory by stage", "Early stages have more micro-batches in flight, and the last has the logits.",
    barChart(rows, asSize, capacity && [capacity, `the GPU has ${asSize(capacity)}`]));
}
