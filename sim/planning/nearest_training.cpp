// What a practitioner would try when a training job does not start, the cheapest first.
#include <algorithm>
#include <cmath>
#include <map>

#include "sim/ops/exchange/protocol.h"
#include "sim/planning/feasibility.h"
#include "sim/step/degrees.h"
#include "sim/step/layout.h"
#include "sim/step/validate.h"
#include "sim/training/stage_memory.h"

namespace tokenyard::sim {
namespace {

/// One option for one setting. `loss` is roughly the percentage of throughput that it costs.
struct Change {
  double loss = 0;
  std::function<void(Scenario&)> make = [](Scenario& /*scenario*/) {};
};
using Changes = std::vector<Change>;

/// The powers of two from `least` to `most`, and the present value, at `loss` for each doubling or
/// halving from that.
Changes scalings(Index value, Index least, Index most, double loss,
                 const std::function<void(Scenario&, Index)>& set) {
  Changes changes(1);
  for (Index other = 1; other <= most; other *= 2) {
    if (other < least || other == value) continue;
    changes.push_back({loss * std::abs(std::log2(real(other) / real(value))),
                       [=](Scenario& to) { set(to, other); }});
  }
  return changes;
}

/// Each way to take one of each, the least loss first.
std::vector<std::pair<double, std::vector<const Change*>>> combinations(
    const std::vector<Changes>& settings) {
  std::vector<std::pair<double, std::vector<const Change*>>> all(1);
  for (const Changes& options : settings) {
    for (const auto& [loss, taken] : std::exchange(all, {})) {
      for (const Change& option : options)
        all.emplace_back(loss + option.loss, taken).second.push_back(&option);
    }
  }
  // Equal ones keep their order.
  std::multimap<double, std::vector<const Change*>> sorted(all.begin(), all.end());
  return {sorted.begin(), sorted.end()};
}

class TrainingAdvisor {
 public:
  TrainingAdvisor(const Scenario& scenario, double load) : from_(scenario), load_(load) {}

  std::optional<Scenario> search() const {
    constexpr Index max_trials = 1000;
    const std::vector<Changes> layouts = layout_changes();
    const std::vector<Changes> savings = memory_savings();
    const auto ways_to_save = combinations(savings);
    std::optional<Scenario> best;
    double least = INFINITY;
    Index trials = 0;
    for (const auto& [loss, changes] : combinations(layouts)) {
      if (loss >= least || trials == max_trials) break;
      Scenario layout = with(from_, changes);
      choose_segment(layout);
      if (!degrees_divide(layout)) continue;
      ++trials;
      if (!starts(with(layout, ways_to_save.back().second))) continue;
      for (const auto& [more, saving] : ways_to_save) {
        const std::optional<Scenario> found = starts(with(layout, saving));
        if (!found) continue;
        if (const double all = loss + more + 100 * bubble_of(*found); all < least)
          least = all, best = found;
        break;
      }
    }
    return best;
  }

 private:
  static Scenario with(Scenario scenario, const std::vector<const Change*>& changes) {
    for (const Change* change : changes) change->make(scenario);
    return scenario;
  }
  static Step& step_of(Scenario& scenario) {
    return scenario.step ? *scenario.step : scenario.step.emplace();
  }
  static double bubble_of(const Scenario& scenario) {
    const double filling = real(scenario.parallel.pipeline - 1);
    return filling / (filling + real(scenario.micro_batches() * scenario.parallel.virtual_stages));
  }

  std::vector<Changes> layout_changes() const {
    const Parallelism& parallel = from_.parallel;
    const Cluster& cluster = from_.cluster;
    const auto drop_layout = [](Scenario& to) { to.parallel.layout.clear(); };
    Changes more_nodes(1);
    for (Index times = 2; times <= 16 && times * cluster.ranks() <= max_ranks; times *= 2)
      more_nodes.push_back({100 * real(times), [=](Scenario& to) { to.cluster.nodes *= times; }});
    Changes chunks = {{},
                      {2, [=](Scenario& to) { to.parallel.virtual_stages = 1, drop_layout(to); }}};
    if (parallel.virtual_stages == 1)
      chunks.back().make = [=](Scenario& to) { to.parallel.virtual_stages = 2, drop_layout(to); };
    Changes protocols(1);
    if (!requirements_of(ExchangeCall(from_)).broken().empty())
      protocols.push_back({15, [](Scenario& to) { to.exchange.stated_protocol = "alltoall"; }});
    // A shorter piece of a sequence leaves attention's kernel too little to do.
    constexpr Index least_piece = 4096;
    return {
        more_nodes,
        chunks,
        protocols,
        scalings(parallel.pipeline, parallel.pipeline, 64, 1,
                 [=](Scenario& to, Index value) { to.parallel.pipeline = value, drop_layout(to); }),
        scalings(from_.expert_group_size(), 1, std::min<Index>(from_.model.experts, 128), 5,
                 [](Scenario& to, Index value) { to.parallel.expert = value; }),
        scalings(parallel.tensor, 1, std::min<Index>(cluster.domain_size(), 8), 15,
                 [](Scenario& to, Index value) { to.parallel.tensor = value; }),
        scalings(parallel.context, parallel.context, step_.context / least_piece, 10,
                 [](Scenario& to, Index value) { to.parallel.context = value; })};
  }

  /// The last option of each saves most.
  std::vector<Changes> memory_savings() const {
    using Sharding = Parallelism::Sharding;
    Changes recompute(1);
    constexpr std::array losses = {4.0, 20.0, 30.0};
    for (std::set<Module> modules : recompute_levels(from_.model)) {
      if (step_.training.recomputes(Module::full)) break;
      if (!modules.contains(Module::full))
        modules.insert(step_.training.recompute.begin(), step_.training.recompute.end());
      recompute.push_back({losses.at(recompute.size() - 1),
                           [=](Scenario& to) { step_of(to).training.recompute = modules; }});
    }
    const auto shard = [](Sharding sharding) {
      return [=](Scenario& to) {
        Sharding& own = to.parallel.sharding;
        own = std::max(own, to.parallel.pipeline > 1 ? Sharding::optimizer : sharding);
      };
    };
    Changes fewer(1);
    for (Index count = sequences_ / 2; count > 0; count /= 2) {
      fewer.push_back({fewer.back().loss + 5,
                       [=](Scenario& to) { step_of(to).training.micro_batch_size = count; }});
    }
    // Sharding the optimizer costs nothing.
    const bool is_short = training_memory(from_, step_, load_).overflows();
    return {
        recompute,
        {is_short ? Change{0, shard(Sharding::optimizer)} : Change{}, {20, shard(Sharding::fsdp)}},
        fewer};
  }

  /// A scenario that counts tokens and not sequences goes on doing so, with as many in an update.
  void keep_the_batch(Scenario& scenario) const {
    Step& step = step_of(scenario);
    const Index split = scenario.parallel.tensor * scenario.parallel.context;
    const std::optional<Index> sequences = step.training.micro_batch_size;
    if (sequences || split != from_.parallel.tensor * from_.parallel.context ||
        longest_sequence(from_) < step.context) {
      scenario.workload.tokens_per_rank =
          divide_up(sequences.value_or(sequences_) * step.context *
                        (step_.training.micro_batch_size ? 1 : step.micro_batches),
                    split);
    }
    if (!step_.training.micro_batch_size) step.training.micro_batch_size.reset();
    const auto [multiple, least] = micro_batch_rule(scenario);
    const auto tokens_of = [](const Scenario& own) {
      return own.workload.tokens_per_rank * own.stage_ranks();
    };
    step.accumulation = std::max(
        round_up(divide_up(step_.accumulation * tokens_of(from_), tokens_of(scenario)), multiple),
        least);
  }

  /// Completed, if it does: with room for the estimate's error, the allocator's fragments and a
  /// router's bad days.
  std::optional<Scenario> starts(Scenario scenario) const {
    constexpr double headroom = 1.15;
    keep_the_batch(scenario);
    try {
      complete(scenario);
      validate(scenario);
    } catch (const InputError&) {
      return std::nullopt;
    }
    if (!violated_constraints(scenario).empty()) return std::nullopt;
    const Memory memory = training_memory(scenario, step_of(scenario), load_);
    if (memory.capacity && memory.total() * headroom > *memory.capacity) return std::nullopt;
    return scenario;
  }

  const Scenario& from_;
  double load_;
  const Step step_ = from_.step.value_or(Step{});
  Index sequences_ = step_.training.micro_batch_size.value_or(
      std::max<Index>(longest_sequence(from_) / step_.context, 1));
};

}  // namespace

std::optional<Scenario> nearest_training(const Scenario& scenario, double load) {
  return TrainingAdvisor(scenario, load).search();
}

}  // namespace tokenyard::sim
