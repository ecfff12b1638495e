// The schedules of a pipeline, against what their papers give for equal stages.
#include "sim/training/pipeline.h"

#include <fmt/format.h>

#include "tests/sim/plain_cluster.h"

namespace tokenyard::test::pipeline_test {
namespace {

TEST_CASE("with equal stages the bubble is (stages - 1) / (micro-batches x virtual stages)") {
  // Narayanan and others, "Efficient Large-Scale Language Model Training on GPU Clusters" (2021).
  for (const Index stages : {1, 2, 4, 8}) {
    for (const Index chunks : {1, 2, 4}) {
      for (const Index count : {stages, 3 * stages}) {
        if (stages == 1 && chunks > 1) continue;
        const Simulation result = simulate(plain_scenario(
            {"model.moe_layers=32", "workload.tokens_per_rank=16", ".nic.bandwidth=1 PB/s",
             ".nvlink.bandwidth=1 PB/s",
             fmt::format("parallel={{pipeline: {}, virtual_stages: {}}}", stages, chunks),
             fmt::format("step={{kind: training, context: 16, attention: 10 s, accumulation: {}}}",
                         count)}));
        const double filling = real(stages - 1) / real(chunks);
        INFO(stages, " ", chunks, " ", count);
        CHECK(1 + result.training.value_or(TrainingResult{}).bubble ==
              near(1 + filling / (real(count) + filling), 1e-5));
        CHECK(result.time().value == near((real(count) + filling) * 32 / real(stages) * 30, 1e-5));
      }
    }
  }
}

/// As in DualPipe's diagram: a forward pass takes 1, and so does each half of a backward one.
double length_of(const PipelineShape& shape) {
  std::vector<double> ends;
  std::vector<double> free(shape.stages);
  for (const Slot& slot : slots_of(shape)) {
    double start = free[slot.stage];
    for (const Index earlier : slot.after)
      start = std::max(start, earlier < 0 ? 0 : ends.at(earlier));
    constexpr std::array backward = {2.0, 1.0, 1.0};
    const double time = !slot.backward.runs() ? 1
                        : slot.forward.runs()
                            ? 3
                            : backward.at(static_cast<std::size_t>(slot.gradients));
    ends.push_back(free[slot.stage] = start + time);
  }
  return std::ranges::max(free);
}

TEST_CASE("DualPipe's bubble is (stages / 2 - 1) x (F&B + B - 3 W)") {
  // deepseek-ai/DualPipe's README.
  for (const Index stages : {2, 4, 8, 16}) {
    const Index count = 4 * stages;
    CHECK(length_of({stages, 1, count, true, true}) == 3 * count + (stages / 2 - 1) * (3 + 2 - 3));
  }
}

std::vector<Index> most_in_flight(const PipelineShape& shape) {
  std::vector<Index> held(shape.stages);
  std::vector<Index> most(shape.stages);
  for (const Slot& slot : slots_of(shape)) {
    if (slot.forward.runs()) most[slot.stage] = std::max(most[slot.stage], ++held[slot.stage]);
    if (slot.backward.runs() && slot.gradients != Gradients::weights) --held[slot.stage];
  }
  return most;
}

TEST_CASE("each schedule keeps as many chunks in flight as its authors say") {
  CHECK(most_in_flight({4, 1, 16}) == std::vector<Index>{4, 3, 2, 1});
  // Korthikanti and others (2022): 1 + (p - 1) / (p v) times the layers, in chunks of 1 / (p v).
  CHECK(most_in_flight({4, 3, 16})[0] == 4 * 3 + 3);
  CHECK(most_in_flight({8, 1, 32, true, true}) == std::vector<Index>(8, 8 + 1));
}

std::vector<PipelineShape> many_shapes() {
  std::vector<PipelineShape> shapes;
  for (const Index stages : {1, 2, 3, 6}) {
    for (const bool pairs : {false, true}) {
      for (const Index count : {1, 2, 7}) {
        shapes.push_back({stages, 1, count, false, pairs});
        if (stages > 1) shapes.push_back({stages, 3, count * stages, false, pairs});
        if (stages % 2 == 0) shapes.push_back({stages, 1, 2 * (stages + count - 1), true, true});
      }
    }
  }
  return shapes;
}

TEST_CASE("every micro-batch goes through every chunk once each way, and in order") {
  for (const PipelineShape& shape : many_shapes()) {
    // A micro-batch's passes so far: forward through all chunks, and then back.
    std::vector<Index> passes(shape.micro_batches);
    Index with_weights = 0;
    bool is_in_order = true;
    for (const Slot& slot : slots_of(shape)) {
      for (const ChunkPass pass : {slot.forward, slot.backward})
        is_in_order &=
            !pass.runs() || std::ranges::count(shape.chunks_on(slot.stage), pass.chunk) == 1;
      if (slot.forward.runs())
        is_in_order &= passes[slot.forward.micro_batch]++ == slot.forward.chunk;
      if (!slot.backward.runs()) continue;
      if (slot.gradients != Gradients::inputs) ++with_weights;
      if (slot.gradients != Gradients::weights)
        is_in_order &=
            passes[slot.backward.micro_batch]++ == 2 * shape.chunks() - 1 - slot.backward.chunk;
    }
    CHECK(is_in_order);
    CHECK(passes == std::vector(shape.micro_batches, 2 * shape.chunks()));
    CHECK(with_weights == shape.micro_batches * shape.chunks());
  }
}

}  // namespace
}  // namespace tokenyard::test::pipeline_test
