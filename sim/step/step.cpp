#include "sim/step/step.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <numeric>

#include "core/parallel.h"
#include "sim/circumstances.h"
#include "sim/compute/roofline.h"
#include "sim/groups.h"
#include "sim/step/memory.h"
#include "sim/step/overlap.h"

namespace tokenyard {
namespace {

using Parts = std::vector<StepPart>;

/// Adds so many calls to the part of that name.
void add(Parts& parts, std::string_view name, const Phase& call, double calls,
         std::string_view basis = {}) {
  if (calls == 0) return;
  auto part = std::ranges::find(parts, name, &StepPart::name);
  if (part == parts.end()) part = parts.insert(part, {name});
  part->sum.add(call.timeline.duration * calls, call.trust);
  part->basis = basis.empty() ? name_of(part->sum.trust.basis) : basis;
  if (call.timeline.duration <= part->longest_call) return;
  part->longest_call = call.timeline.duration;
  part->bottleneck = call.bottleneck;
}

Seconds sum_of(const Parts& parts) {
  Seconds time;
  for (const StepPart& part : parts) time += part.sum.time;
  return time;
}

/// The work of a step that no routing changes.
class FixedWork {
 public:
  FixedWork(const Scenario& scenario, const Step& step, const Site& site)
      : scenario_(scenario),
        step_(step),
        site_{site.fabric, site.solver, {pace_of(topology())}},
        // At every exchange, all wait for the slowest.
        one_gpu_{Fabric({topology(), 1, 1, {{Fault::Part::gpu, 0, site.fabric.slowest_gpu()}}}, 0),
                 Solver::bound, site_.paces},
        tokens_(real(scenario.tokens_per_rank) / real(step.micro_batches)),
        group_tokens_(tokens_of_a_tensor_group(scenario) / real(step.micro_batches)) {}

  /// Adds one pass of all batches. Returns what one micro-batch spends in it around each exchange.
  Seconds add_pass(Parts& parts, bool backward) const {
    const Model& model = scenario_.model;
    const double calls = real(step_.micro_batches * step_.accumulation);
    const auto product = [&](std::string_view name, const Products& matrices, double tokens,
                             const RowFormat& format, Index layers, double launches = 1) {
      if (matrices.weights == 0) return;
      const double times = backward ? 2 : 1;
      add(parts, name,
          on_gpu(multiply(matrices, tokens, format, topology().gpu) * times, launches * times),
          real(layers) * calls, "roofline");
    };
    const Seconds start = sum_of(parts);
    if (step_.attention) {
      Phase given;
      given.timeline.duration = *step_.attention * (backward ? 2 : 1) / site_.fabric.slowest_gpu();
      add(parts, "attention", given, real(model.attention_layers() * step_.accumulation), "given");
    }
    for (const Attention& kind : step_.attention ? std::vector<Attention>{} : model.attention) {
      // Backward, the scores are worked out again: five products for the forward pass's two.
      const Roofline work = attend(kind, tensor(), group_tokens_, step_) * (backward ? 2.5 : 1);
      add(parts, "attention", on_gpu(work, 1), real(kind.layers) * calls, "roofline");
      product("projections", projections(kind, model.width, tensor()), group_tokens_, model.format,
              kind.layers);
    }
    // Each rank has its own tokens between layers, and all of its group's within one.
    const Bytes rows = wide.row(model.width) * group_tokens_;
    const Groups group{tensor()};
    const double layers = real(model.attention_layers()) * calls;
    add_collective(parts, "tensor_parallel", Collective::Kind::all_gather, rows, group, layers);
    add_collective(parts, "tensor_parallel", Collective::Kind::reduce_scatter, rows, group, layers);
    const Seconds in_every_layer = sum_of(parts) - start;

    product("gate", around_experts(model), tokens_, wide, model.moe_layers, 0);
    product("shared_experts", shared_experts(model), tokens_, model.format, model.moe_layers);
    const Seconds in_moe_layers = sum_of(parts) - start - in_every_layer;

    product("dense_layers", dense_layer(scenario_), group_tokens_, model.format,
            model.dense_layers);
    add_collective(parts, "tensor_parallel", Collective::Kind::all_reduce, rows, group,
                   real(model.dense_layers) * calls);
    product("output_head", output_head(scenario_), logit_rows(step_, group_tokens_), wide, 1);
    return (in_every_layer / real(model.moe_layers + model.dense_layers) +
            in_moe_layers / real(model.moe_layers)) /
           calls;
  }

  /// The ranks that hold the same weights sum their gradients, update a part each, and gather.
  void add_update(Parts& parts) const {
    const Index ranks = scenario_.cluster.ranks();
    const Weights weights = weights_of(scenario_);
    for (const auto& [count, stride] :
         {std::pair{weights.experts + weights.replicas, scenario_.expert_group_size()},
          std::pair{weights.others + weights.unquantised, tensor()}}) {
      const Groups peers{ranks / stride, stride};
      add_collective(parts, "data_parallel", Collective::Kind::reduce_scatter,
                     gradient_size * count, peers, 1);
      add_collective(parts, "data_parallel", Collective::Kind::all_gather, size_of(count, wide),
                     peers, 1);
      const Bytes touched = (optimizer_size * 2 + gradient_size) * (count / real(peers.size));
      add(parts, "optimizer", on_gpu({0, touched}, 1), 1, "roofline");
    }
  }

 private:
  const Topology& topology() const { return scenario_.cluster.topology; }
  Index tensor() const { return scenario_.tensor_parallel; }

  Phase on_gpu(const Roofline& work, double launches) const {
    Phase phase = phase_of({work.stage(launches)}, one_gpu_, topology().constants);
    boost::erase_first(phase.bottleneck, " of rank 0");
    phase.trust = {Trust::Basis::unmeasured,
                   topology().calibration->unmeasured_error,
                   {"a roofline is an estimate: no time of that work has been measured"}};
    return phase;
  }

  void add_collective(Parts& parts, std::string_view name, Collective::Kind kind, Bytes size,
                      Groups groups, double calls) const {
    if (groups.size == 1 || size == Bytes{0}) return;
    const Cluster group = cluster_of(groups, scenario_.cluster);
    const Collective collective{"nccl", kind, size};
    Phase phase =
        phase_of(in_every_group(fastest_schedule(collective, group, Fabric(group, 0)).schedule,
                                groups, site_.fabric.ranks()),
                 site_, topology().constants);
    phase.trust = trust_in(circumstances_of(collective, group), *topology().calibration);
    add(parts, name, phase, calls);
  }

  const Scenario& scenario_;
  const Step& step_;
  Site site_;
  Site one_gpu_;
  double tokens_;  ///< Of one micro-batch.
  double group_tokens_;
};

void add_layers(StepResult& result, const Scenario& call, const Step& step,
                const std::vector<LayerResult>& layers, Seconds before) {
  const double calls = real(step.micro_batches * step.accumulation);
  result.mean_imbalance = 0;
  for (const LayerResult& layer : layers) {
    add(result.parts, "dispatch", layer.dispatch, calls);
    add(result.parts, "experts", layer.experts, calls);
    add(result.parts, "combine", layer.combine, calls);
    result.overlap += layer.overlap * calls;
    if (step.micro_batches == 2) {
      result.overlap += ((before + layer.time()) * 2 - time_of_two(call, layer, before)) *
                        real(step.accumulation);
    }
    result.mean_imbalance += layer.rank_imbalance.max_over_mean / real(call.model.moe_layers);
    result.worst_imbalance = std::max(result.worst_imbalance, layer.rank_imbalance.max_over_mean);
  }
}

/// The longest part, once what the overlap saves is taken off dispatch and combine.
std::string bottleneck_of(const StepResult& result) {
  const auto is_exchange = [](const StepPart& part) {
    return part.name == "dispatch" || part.name == "combine";
  };
  Seconds exchange;
  for (const StepPart& part : result.parts)
    exchange += is_exchange(part) ? part.sum.time : Seconds{};
  const double exposed = std::clamp(1 - result.overlap / exchange, 0.0, 1.0);
  const auto time_of = [&](const StepPart& part) {
    return part.sum.time * (is_exchange(part) ? exposed : 1);
  };
  const StepPart& longest = *std::ranges::max_element(result.parts, {}, time_of);
  return fmt::format("{}, {:.0f}% of the step{}{}", longest.name,
                     100 * (time_of(longest) / result.time), longest.bottleneck.empty() ? "" : ": ",
                     longest.bottleneck);
}

/// All draws of the step on one kind of hardware.
struct Tally {
  std::vector<StepResult> draws;
  std::vector<Seconds> before;  ///< For each pass.

  Tally(const Scenario& scenario, const Step& step, const Site& site) {
    const FixedWork fixed(scenario, step, site);
    StepResult common;
    before = {fixed.add_pass(common.parts, false)};
    if (step.kind == Step::Kind::training) {
      before.push_back(fixed.add_pass(common.parts, true));
      fixed.add_update(common.parts);
    }
    draws.assign(step.draws, common);
  }

  void finish() {
    for (StepResult& draw : draws) draw.time = sum_of(draw.parts) - draw.overlap;
    std::ranges::sort(draws, std::less<>(), &StepResult::time);
  }
};

/// The site's own hardware, and then the faster ones.
std::vector<Tally> tally(const Scenario& scenario, const Step& step, const Site& site,
                         const Draws& draws, const std::vector<Upgrade>& faster) {
  std::vector<Tally> tallies = {{scenario, step, site}};
  for (const Upgrade& upgrade : faster) tallies.emplace_back(upgrade.scenario, step, site);
  for (std::size_t pass = 0; pass < tallies[0].before.size(); ++pass) {
    const Scenario call = pass == 0 ? one_call(scenario) : backward_pass(one_call(scenario));
    const Layer layer(call, site);
    std::vector<LayerResult> layers(call.model.moe_layers);
    std::vector<LayerResult> sooner(layers.size());
    for (Index draw = 0; draw < step.draws; ++draw) {
      for_each_index(std::ssize(layers),
                     [&](Index i) { layers[i] = layer.simulate(*draws.of(i, draw)); });
      add_layers(tallies[0].draws[draw], call, step, layers, tallies[0].before[pass]);
      for (std::size_t which = 0; which < faster.size(); ++which) {
        std::ranges::transform(layers, sooner.begin(),
                               [&](const LayerResult& one) { return one.on_faster(which); });
        Tally& own = tallies[which + 1];
        add_layers(own.draws[draw], call, step, sooner, own.before[pass]);
      }
    }
  }
  for (Tally& one : tallies) one.finish();
  return tallies;
}

}  // namespace

StepResult simulate_step(const Scenario& scenario, const Step& step, const Site& site,
                         const Draws& traffic, const std::vector<Upgrade>& faster) {
  const std::vector<Tally> tallies = tally(scenario, step, site, traffic, faster);
  const std::vector<StepResult>& draws = tallies[0].draws;
  StepResult result = draws[step.draws / 2];
  for (const Tally& other : std::span(tallies).subspan(1))
    result.on_faster.push_back(other.draws[step.draws / 2].time);
  result.worst_time = draws.back().time;
  result.worst_imbalance =
      std::ranges::max(draws, {}, &StepResult::worst_imbalance).worst_imbalance;
  TimeSum all;
  for (const StepPart& part : result.parts) all.add(part.sum.time, part.sum.trust);
  result.trust = all.trust;
  result.trust.basis = Trust::Basis::unmeasured;
  result.trust.error =
      std::max(all.trust.error, scenario.cluster.topology.calibration->unmeasured_error);
  result.trust.reasons.insert(result.trust.reasons.begin(),
                              "no whole step is among the measurements, and most published servers "
                              "fall short of this estimate: see docs/accuracy.md");
  result.bottleneck = bottleneck_of(result);
  const std::vector<Index> batches = scenario.batches(scenario.tokens_per_rank);
  result.tokens_per_gpu = real(std::reduce(batches.begin(), batches.end()) * step.accumulation) /
                          real(std::ssize(batches));
  return result;
}

}  // namespace tokenyard
