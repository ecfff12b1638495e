#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "app/reports/page/page.h"
#include "app/reports/serving.h"
#include "app/reports/training.h"

namespace tokenyard::app {
namespace {

class Trace {
 public:
  /// Slices of one track must not cross, so one that would starts when the one before has ended.
  void add(std::string_view group, std::string_view track, std::string_view name, Seconds start,
           Seconds end, const Json& details = Json::object()) {
    const auto [process, is_new_group] = groups_.emplace(group, groups_.size() + 1);
    const auto [thread, is_new] =
        tracks_.try_emplace({group, std::string(track)}, tracks_.size() + 1, 0);
    auto& [id, free_from] = thread->second;
    const Json place = {{"pid", process->second}, {"tid", id}};
    if (is_new_group)
      put({{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", group}}}}, place);
    if (is_new) put({{"ph", "M"}, {"name", "thread_name"}, {"args", {{"name", track}}}}, place);
    // In whole nanoseconds, as Perfetto keeps them, so that no rounding makes two slices cross.
    const Index first = std::max<Index>(std::llround(start.value * 1e9), free_from);
    const Index length = std::llround(end.value * 1e9) - std::llround(start.value * 1e9);
    free_from = first + length;
    put({{"ph", "X"},
         {"name", name},
         {"ts", real(first) / 1e3},
         {"dur", real(length) / 1e3},
         {"args", details}},
        place);
  }

  /// A point on a chart of several values.
  void count(std::string_view name, Seconds time, const Json& values) {
    put({{"ph", "C"}, {"name", name}, {"ts", microseconds(time)}, {"args", values}}, {{"pid", 0}});
  }

  std::string text() const {
    return R"({"displayTimeUnit": "ns", "traceEvents": [)"
           "\n" +
           text_ + "\n]}\n";
  }

 private:
  void put(Json event, const Json& place) {
    event.update(place);
    text_ += (text_.empty() ? "" : ",\n") + event.dump();
  }

  std::map<std::string_view, std::size_t> groups_;
  std::map<std::pair<std::string_view, std::string>, std::pair<std::size_t, Index>> tracks_;
  std::string text_;
};

void add_resources(Trace& trace, const sim::LayerDetail& detail) {
  const std::vector<sim::Resource>& resources = detail.fabric.resources();
  for (std::size_t id = 0; id < resources.size(); ++id) {
    const char* group =
        sim::resource_names.at(static_cast<std::size_t>(resources[id].kind)).heading;
    for (const sim::LayerDetail::Part& part : detail.parts) {
      for (std::size_t i = 0; i < part.busy.size(); ++i) {
        const sim::StageTime& stage = part.timeline.stages[i];
        const Seconds start = part.start + stage.start + stage.latency;
        if (part.busy[i][id] > Seconds{0})
          trace.add(group, resources[id].name, stage.name, start, start + part.busy[i][id]);
      }
    }
  }
}

void add_pipeline(Trace& trace, const sim::TrainingResult& training) {
  constexpr Index max_shown = 50'000;
  const auto [from, to] = steady_middle(training, max_shown);
  for (std::size_t i = 0; i < training.slots.size(); ++i) {
    const sim::Slot& slot = training.slots[i];
    const auto [start, end] = training.times.slots[i];
    if (start < from || end > to)
      trace.add("the pipeline", fmt::format("stage {}", slot.stage), slot_kind(slot), start, end,
                {{"work", slot_text(slot)}});
  }
  const sim::UpdateTimes& times = training.times;
  if (from < to) trace.add("the pipeline", "all stages", "more of the same", from, to);
  trace.add("the pipeline", "all stages", "reducing gradients", times.pipeline, times.reduced);
  trace.add("the pipeline", "all stages", "the optimizer", times.reduced, times.end);
}

}  // namespace

std::string trace_text(const sim::Simulation& simulation, const sim::LayerDetail& detail) {
  Trace trace;
  for (const sim::LayerDetail::Part& part : detail.parts) {
    trace.add("one MoE layer", "phases", part.name, part.start, part.start + part.timeline.duration,
              {{"busiest", part.timeline.busiest}});
    for (const sim::StageTime& stage : part.timeline.stages) {
      trace.add("one MoE layer", stage.name, stage.name, part.start + stage.start,
                part.start + stage.end, {{"latency_us", microseconds(stage.latency)}});
    }
  }
  if (const std::optional<sim::StepResult>& step = simulation.step) {
    trace.add("the step", "whole", "step", {}, step->time, {{"bottleneck", step->bottleneck}});
    for (const sim::StepPart& part : step->parts)
      trace.add("the step", "parts, summed over the layers", part.name, {}, part.sum.time,
                {{"basis", part.basis}});
  }
  if (simulation.training) add_pipeline(trace, *simulation.training);
  add_resources(trace, detail);
  return trace.text();
}

std::string trace_text(const sim::ServingResult& result) {
  constexpr Index max_shown = 1000;
  const sim::Run& run = result.run;
  Trace trace;
  for (const Index id : shown_requests(run, max_shown)) {
    const std::string track = fmt::format("request {}", id + 1);
    const auto [sent, first_token, end] = run.times[id];
    trace.add("requests", track, "until the first token", sent, first_token,
              {{"input_tokens", run.requests[id].input_tokens}});
    trace.add("requests", track, "decode", first_token, end,
              {{"output_tokens", run.requests[id].output_tokens}});
  }
  for (std::size_t pool = 0; pool < run.pools.size(); ++pool) {
    Seconds time;
    for (const auto& [waiting, running, cache] : states_of(run, pool)) {
      trace.count(fmt::format("{} workers", name_of(result.deployment.pools[pool].role)), time,
                  {{"waiting", waiting}, {"running", running}, {"kv_cache", cache}});
      time += run.period;
    }
  }
  return trace.text();
}

}  // namespace tokenyard::app
