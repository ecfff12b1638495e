#include "sim/training/update.h"

#include <algorithm>

namespace tokenyard::sim {

/// What the draws have in common.
struct Update::Shared {
  const Scenario& scenario;
  const StepLayers& layers;
  OpTimer timer;
  Chunks chunks = chunks_of(scenario);
  PipelineShape shape = pipeline_shape(scenario);
  std::shared_ptr<const std::vector<Slot>> slots =
      std::make_shared<const std::vector<Slot>>(slots_of(shape));
  std::vector<UnitPasses> kinds = {};
  TimedOp hop = {"pipeline_parallel", TimeKind::pipeline};
};

std::vector<Update> Update::of_each_draw(const Scenario& scenario,
                                         const ClusterModel& cluster_model,
                                         const StepLayers& layers) {
  Shared shared{scenario, layers, OpTimer(scenario, cluster_model)};
  for (const Unit& unit : shared.chunks.kinds)
    shared.kinds.push_back(passes_of(unit, scenario, shared.timer));
  if (shared.shape.stages > 1) {
    const Model& model = scenario.model;
    const double tokens = training_batch(scenario, scenario.step.value_or(Step{})).tokens();
    const OpTime hop = shared.timer.time_to_next_stage(
        bf16_format.row(model.hidden_size * model.residual_streams) *
        (tokens / real(scenario.parallel.tensor)));
    shared.hop.time = hop.cost.total();
    shared.hop.bottleneck = hop.bottleneck;
  }
  std::vector<Update> updates;
  for (std::size_t draw = 0; draw < layers.by_draw.size(); ++draw) {
    if (draw == 0 || layers.by_draw[draw] != layers.by_draw[0])
      updates.push_back(Update(shared, draw));
  }
  return updates;
}

Update::Update(const Shared& shared, std::size_t draw)
    : draw_(draw),
      stages_(shared.shape.stages),
      overlaps_gradients_(shared.scenario.training().overlap_gradients),
      slots_(shared.slots),
      hop_(shared.hop) {
  using Units = std::vector<const UnitPasses*>;
  std::vector<Units> chunks;
  for (const std::vector<PlacedUnit>& units : shared.chunks.units) {
    chunks.emplace_back();
    for (const auto& [kind, moe_layer] : units) {
      const Index place =
          moe_layer < 0 ? -1 : static_cast<Index>(shared.layers.by_draw[draw][moe_layer]);
      const auto [entry, is_new] = units_.try_emplace({kind, place}, shared.kinds[kind]);
      if (is_new && place >= 0) {
        entry->second = with_layer(std::move(entry->second), shared.layers.by_pass[0][place],
                                   shared.layers.by_pass[1][place], shared.scenario);
      }
      chunks.back().push_back(&entry->second);
    }
  }

  // Chunks with the same units share their work, which is then timed once.
  std::vector<Index> first_alike;
  first_alike.reserve(chunks.size());
  for (const Units& units : chunks)
    first_alike.push_back(std::ranges::find(chunks, units) - chunks.begin());
  const auto alike = [&](ChunkPass pass) { return pass.runs() ? first_alike[pass.chunk] : -1; };
  const auto units_of = [&](ChunkPass pass) { return pass.runs() ? chunks[pass.chunk] : Units{}; };
  std::map<std::tuple<Index, Index, Gradients>, std::int32_t> work_of;
  std::map<std::pair<Index, Index>, std::size_t> held_as;
  for (std::size_t i = 0; i < slots().size(); ++i) {
    const Slot& slot = slots()[i];
    const auto [entry, is_new] = work_of.try_emplace(
        {alike(slot.forward), alike(slot.backward), slot.gradients}, works_.size());
    if (is_new) {
      works_.emplace_back(units_of(slot.forward), units_of(slot.backward), slot.gradients,
                          shared.timer.exchange_share());
    }
    work_of_.push_back(entry->second);
    if (slot.forward.runs() &&
        held_as.try_emplace({slot.stage, slot.forward.chunk}, held_.size()).second)
      held_.push_back({slot.stage, chunks[slot.forward.chunk], i});
    if (slot.backward.runs())
      held_[held_as.at({slot.stage, slot.backward.chunk})].last_backward = i;
  }
}

Seconds Update::HeldChunk::time(TimedOp UnitPasses::* op, const TrainingCosts& costs) const {
  Seconds sum;
  for (const UnitPasses* unit : units) sum += (unit->*op).time_under(costs);
  return sum;
}

UpdateTimes Update::run(const TrainingCosts& costs) const {
  std::vector<Seconds> durations;
  durations.reserve(works_.size());
  for (const SlotWork& work : works_) durations.push_back(work.time(costs));
  const Seconds hop = hop_.time_under(costs);
  std::vector<Seconds> free(stages_);
  std::vector<Seconds> gathered(stages_);
  UpdateTimes times;
  times.slots.reserve(slots().size());
  auto next_held = held_.begin();
  for (const Slot& slot : slots()) {
    const std::size_t number = times.slots.size();
    Seconds start = free[slot.stage];
    for (const std::int32_t earlier : slot.after) {
      if (earlier >= 0) start = std::max(start, times.slots[earlier].end + hop);
    }
    const Seconds duration = durations[work_of_[number]];
    Seconds end = start + duration;
    if (next_held != held_.end() && next_held->first_forward == number) {
      // Weights are gathered from the start of the update on, a bucket ahead of the pass.
      const Seconds gather = next_held->time(&UnitPasses::gather, costs);
      const double bucket = next_held++->bucket();
      Seconds& done = gathered[slot.stage];
      if (overlaps_gradients_)
        end = std::max({end + std::min(gather, duration) * costs.contention,
                        done + gather * bucket + duration, done + gather + duration * bucket});
      done += gather;
    }
    times.slots.push_back({start, end});
    times.busy += duration / real(stages_);
    free[slot.stage] = end;
  }
  times.pipeline = std::ranges::max(free);
  times.reduced = reduce(times, costs);

  // The gradients' norm is over all stages, so all update together.
  std::vector<Seconds> updating(stages_);
  for (const HeldChunk& held : held_)
    updating[held.stage] += held.time(&UnitPasses::optimizer, costs);
  times.end = times.reduced + std::ranges::max(updating) + costs.per_update +
              (overlaps_gradients_ ? Seconds{} : std::ranges::max(gathered));
  return times;
}

/// A chunk's gradients are whole, bucket by bucket, during its last backward pass.
Seconds Update::reduce(const UpdateTimes& times, const TrainingCosts& costs) const {
  std::vector<const HeldChunk*> in_order;
  in_order.reserve(held_.size());
  for (const HeldChunk& held : held_) in_order.push_back(&held);
  std::ranges::sort(in_order, {}, [](const HeldChunk* held) { return held->last_backward; });
  std::vector<Seconds> done(stages_, overlaps_gradients_ ? Seconds{} : times.pipeline);
  for (const HeldChunk* held : in_order) {
    const auto [start, end] = times.slots[held->last_backward];
    const Seconds time = held->time(&UnitPasses::reduce, costs);
    Seconds& own = done[held->stage];
    own = std::max(std::max(own, start + (end - start) * held->bucket()) + time,
                   end + time * held->bucket() + std::min(time, end - start) * costs.contention);
  }
  return std::ranges::max(done);
}

StepParts Update::parts(const TrainingCosts& costs) const {
  StepParts parts;
  const auto add_op = [&](const TimedOp& op, double calls) {
    add(parts, op.part, op.time_under(costs), op.confidence, op.bottleneck, calls / real(stages_));
  };
  std::vector<double> counts(works_.size());
  for (const std::int32_t work : work_of_) ++counts[work];
  for (std::size_t work = 0; work < works_.size(); ++work) {
    for (const TimedOp* op : works_[work].ops()) add_op(*op, counts[work]);
  }
  for (const HeldChunk& held : held_) {
    for (const UnitPasses* unit : held.units) {
      for (const TimedOp* op : {&unit->reduce, &unit->gather, &unit->optimizer}) add_op(*op, 1);
    }
  }
  double hops = 0;
  for (const Slot& slot : slots()) hops += real(2 - std::ranges::count(slot.after, -1));
  add_op(hop_, hops);
  return parts;
}

std::pair<Update, Seconds> median_update(const Scenario& scenario,
                                         const ClusterModel& cluster_model,
                                         const StepLayers& layers) {
  std::vector<Update> updates = Update::of_each_draw(scenario, cluster_model, layers);
  const TrainingCosts costs(scenario);
  std::vector<std::pair<double, std::size_t>> times;
  times.reserve(updates.size());
  for (const Update& update : updates)
    times.emplace_back(update.run(costs).end.value, times.size());
  std::ranges::sort(times);
  return {std::move(updates[times[times.size() / 2].second]), Seconds{times.back().first}};
}

}  // namespace tokenyard::sim
