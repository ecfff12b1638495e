#include "sim/training/pipeline.h"

#include <algorithm>
#include <deque>
#include <stdexcept>

namespace tokenyard::sim {
namespace {

ChunkPass chunk_pass(Index chunk, Index micro_batch) {
  return {static_cast<std::int32_t>(chunk), static_cast<std::int32_t>(micro_batch)};
}

/// Megatron's 1F1B: some forward passes, then one of each in turn, then the other backward ones.
/// With virtual stages, a stage moves on to its next chunk after a micro-batch for each stage.
std::vector<Slot> one_f_one_b(const PipelineShape& shape, Index stage) {
  const Index stages = shape.stages;
  const Index own = shape.virtual_stages;
  const Index passes = shape.micro_batches * own;
  const auto nth = [&](Index n, bool is_backward) {
    const Index turn = n / stages % own;
    return chunk_pass((is_backward ? own - 1 - turn : turn) * stages + stage,
                      n / (stages * own) * stages + n % stages);
  };
  // The two passes of a pair start together, so neither may wait for the other.
  const Index later = stages - 1 - stage;
  const Index warmup =
      std::min(passes, own == 1 && !shape.pairs_passes
                           ? later
                           : 2 * later + (own - 1) * stages + (shape.pairs_passes ? 1 : 0));
  std::vector<Slot> slots;
  for (Index n = 0; n < passes + warmup; ++n) {
    if (n < passes) slots.push_back({.forward = nth(n, false)});
    if (n < warmup) continue;
    if (n >= passes || !shape.pairs_passes) slots.emplace_back();
    slots.back().backward = nth(n - warmup, true);
  }
  return slots;
}

/// DeepSeek's DualPipe. Half of the micro-batches enter at each end, so a stage has a chunk of the
/// model's first half, which it meets early, and a late one of the second.
class DualPipeStage {
 public:
  DualPipeStage(const PipelineShape& shape, Index stage) : shape_(shape), stage_(stage) {
    const Index outer = from_end_ + 1;  // The stages from the nearer end up to this one.
    const Index inner = shape.stages / 2 - outer;
    repeat(2 * inner, [&] { forward(early); });
    repeat(outer, [&] { forward(early), forward(late); });
    repeat(inner, [&] { backward(late, true), weights(), forward(late); });
    for (Index round = 0; round < shape.micro_batches / 2 - shape.stages + outer; ++round) {
      // In the middle the first pair is run apart, so that its neighbour can go on sooner.
      round == 0 && inner == 0 ? (forward(early), backward(late)) : pair(early, late);
      pair(late, early);
    }
    repeat(inner, [&] { backward(late), pair(late, early); });
    for (Index n = 0; n < 2 * outer; ++n) backward(n % 2 == 0 ? late : early, n >= outer);
    repeat(inner, [&] { weights(), backward(early, true); });
    while (!put_off_.empty()) weights();
  }

  std::vector<Slot> slots;

 private:
  enum Half : std::uint8_t { early, late };

  template <class Run>
  static void repeat(Index count, const Run& run) {
    for (Index i = 0; i < count; ++i) run();
  }
  ChunkPass next(std::array<Index, 2>& counts, Half half) const {
    const Index chunk = half == early ? from_end_ : shape_.stages - 1 - from_end_;
    return chunk_pass(chunk, (chunk == stage_ ? 0 : shape_.micro_batches / 2) + counts.at(half)++);
  }
  void forward(Half half) { slots.push_back({.forward = next(forwards_, half)}); }
  void backward(Half half, bool puts_weights_off = false) {
    slots.push_back({.backward = next(backwards_, half),
                     .gradients = puts_weights_off ? Gradients::inputs : Gradients::both});
    if (puts_weights_off) put_off_.push_back(slots.back().backward);
  }
  void pair(Half going, Half returning) {
    slots.push_back({.forward = next(forwards_, going), .backward = next(backwards_, returning)});
  }
  void weights() {
    slots.push_back({.backward = put_off_.front(), .gradients = Gradients::weights});
    put_off_.pop_front();
  }

  const PipelineShape& shape_;
  Index stage_;
  Index from_end_ = std::min(stage_, shape_.stages - 1 - stage_);
  std::array<Index, 2> forwards_ = {};
  std::array<Index, 2> backwards_ = {};
  std::deque<ChunkPass> put_off_;
};

/// Takes the stages' slots in turn, each as soon as those that it waits for have been taken.
class SlotMerger {
 public:
  explicit SlotMerger(const PipelineShape& shape) : shape_(shape) {}

  bool take(Slot slot, Index stage) {
    slot.stage = static_cast<std::int32_t>(stage);
    const bool passes_back = slot.backward.runs() && slot.gradients != Gradients::weights;
    if (slot.forward.chunk > 0) {
      slot.after[0] = forwards_[place_of(slot.forward) - 1];
      if (slot.after[0] < 0) return false;
    }
    if (passes_back && slot.backward.chunk + 1 < shape_.chunks()) {
      slot.after[1] = backwards_[place_of(slot.backward) + 1];
      if (slot.after[1] < 0) return false;
    }
    const auto number = static_cast<std::int32_t>(slots.size());
    if (slot.forward.runs()) forwards_[place_of(slot.forward)] = number;
    if (passes_back) backwards_[place_of(slot.backward)] = number;
    slots.push_back(slot);
    return true;
  }

  std::vector<Slot> slots;

 private:
  Index place_of(ChunkPass pass) const { return pass.micro_batch * shape_.chunks() + pass.chunk; }

  const PipelineShape& shape_;
  std::vector<std::int32_t> forwards_ =
      std::vector<std::int32_t>(shape_.micro_batches * shape_.chunks(), -1);
  std::vector<std::int32_t> backwards_ = forwards_;
};

}  // namespace

std::vector<Index> PipelineShape::chunks_on(Index stage) const {
  const Index mirror = stages - 1 - stage;
  if (is_dualpipe) return {std::min(stage, mirror), std::max(stage, mirror)};
  std::vector<Index> own;
  for (Index chunk = stage; chunk < chunks(); chunk += stages) own.push_back(chunk);
  return own;
}

PipelineShape pipeline_shape(const Scenario& scenario) {
  return {scenario.parallel.pipeline, scenario.parallel.virtual_stages, scenario.micro_batches(),
          scenario.training().schedule == Training::Schedule::dualpipe,
          scenario.overlaps_exchange()};
}

std::vector<Slot> slots_of(const PipelineShape& shape) {
  std::vector<std::vector<Slot>> by_stage;
  std::size_t count = 0;
  for (Index stage = 0; stage < shape.stages; ++stage) {
    count += by_stage
                 .emplace_back(shape.is_dualpipe ? DualPipeStage(shape, stage).slots
                                                 : one_f_one_b(shape, stage))
                 .size();
  }
  SlotMerger merger(shape);
  std::vector<std::size_t> next(shape.stages);
  while (merger.slots.size() < count) {
    const std::size_t before = merger.slots.size();
    for (Index stage = 0; stage < shape.stages; ++stage) {
      const std::vector<Slot>& own = by_stage[stage];
      while (next[stage] < own.size() && merger.take(own[next[stage]], stage)) ++next[stage];
    }
    if (merger.slots.size() == before) throw std::logic_error("the stages wait for each other");
  }
  return std::move(merger.slots);
}

}  // namespace tokenyard::sim
