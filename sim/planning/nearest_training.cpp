// What a practitioner would try when a training job does not start, the cheapest first.
#include <algorithm>
#include <cmath>
#include <map>

#include "sim/ops/exchange/protocol.h"
#include "sim/planning/feasibility.h"
#include "sim/planning/training_estimator.h"
#include "sim/step/degrees.h"
#include "sim/step/layout.h"
#include "sim/training/stage_memory.h"

namespace tokenyard::sim {
namespace {

/// One option for one setting. `loss` is roughly the percentage of throughput that it costs, and
/// sets the order in which they are tried.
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
  explicit TrainingAdvisor(const Scenario& scenario) : from_(scenario) {}

  /// Times the first few that start, and takes the fastest, less a little for each change.
  std::optional<Scenario> search() {
    constexpr Index max_trials = 1000;
    const Index max_timed = std::clamp<Index>(6144 / from_.cluster.ranks(), 4, 24);
    const std::vector<Changes> layouts = layout_changes();
    const std::vector<Changes> savings = memory_savings();
    const auto ways_to_save = combinations(savings);
    std::optional<Scenario> best;
    double most = 0;
    Index trials = 0;
    Index timed = 0;
    for (const auto& [loss, changes] : combinations(layouts)) {
      Scenario layout = with(from_, changes);
      if (timed == max_timed || trials == max_trials ||
          (best && layout.cluster.ranks() > best->cluster.ranks()))
        break;
      choose_segment(layout);
      if (!degrees_divide(layout)) continue;
      ++trials;
      for (const auto& [more, saving] : ways_to_save) {
        const std::optional<Scenario> found =
            estimator_.if_it_starts(with_the_batch(with(layout, saving)));
        if (!found) continue;
        ++timed;
        const double merit = estimator_.tokens_per_second_per_gpu(*found) /
                             (1 + 0.06 * (count(changes) + count(saving)));
        if (merit > most) most = merit, best = found;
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
  static double count(const std::vector<const Change*>& changes) {
    return real(std::ranges::count_if(changes, [](const Change* own) { return own->loss > 0; }));
  }

  std::vector<Changes> layout_changes() const {
    const Parallelism& parallel = from_.parallel;
    const Cluster& cluster = from_.cluster;
    const auto drop_layout = [](Scenario& to) { to.parallel.layout.clear(); };
    Changes more_nodes(1);
    const Index node = cluster.topology.gpus_per_node;
    for (Index ranks = 2 * cluster.ranks(); ranks <= std::min(16 * cluster.nodes * node, max_ranks);
         ranks *= 2) {
      // A node is filled before another is added.
      more_nodes.push_back({more_nodes.back().loss + 1000, [=](Scenario& to) {
                              if (to.cluster.nodes == 1)
                                to.cluster.ranks_per_node = std::min(ranks, node);
                              to.cluster.nodes = divide_up(ranks, to.cluster.ranks_per_node);
                            }});
    }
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
        scalings(from_.expert_group_size(), 1, std::min<Index>(from_.model.experts, 128), 3,
                 [](Scenario& to, Index value) { to.parallel.expert = value; }),
        scalings(parallel.tensor, 1, std::min<Index>(cluster.domain_size(), 8), 15,
                 [](Scenario& to, Index value) { to.parallel.tensor = value; }),
        scalings(parallel.context, parallel.context, step_.context / least_piece, 10,
                 [](Scenario& to, Index value) { to.parallel.context = value; })};
  }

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
    for (Index count = sequences_ / 2; count >= least_sequences_; count /= 2) {
      fewer.push_back({fewer.back().loss + 5,
                       [=](Scenario& to) { step_of(to).training.micro_batch_size = count; }});
    }
    // Sharding the optimizer costs nothing.
    const bool is_short = training_memory(from_, step_, 1).overflows();
    return {
        recompute,
        {is_short ? Change{0, shard(Sharding::optimizer)} : Change{}, {35, shard(Sharding::fsdp)}},
        fewer};
  }

  /// A scenario that counts tokens and not sequences goes on doing so, with as many in an update.
  Scenario with_the_batch(Scenario scenario) const {
    Step& step = step_of(scenario);
    if (std::optional<Index>& own = step.training.micro_batch_size)
      own = std::max(*own, least_sequences_);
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
    return scenario;
  }

  const Scenario& from_;
  TrainingEstimator estimator_;
  const Step step_ = from_.step.value_or(Step{});
  /// `step.micro_batches` cuts them in two.
  Index least_sequences_ = step_.training.micro_batch_size ? step_.micro_batches : 1;
  Index sequences_ = step_.training.micro_batch_size.value_or(
      std::max<Index>(longest_sequence(from_) / step_.context, 1));
};

}  // namespace

std::optional<Scenario> nearest_training(const Scenario& scenario) {
  return TrainingAdvisor(scenario).search();
}

}  // namespace tokenyard::sim
