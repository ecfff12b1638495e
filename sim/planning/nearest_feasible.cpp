#include <algorithm>
#include <bit>
#include <functional>

#include "core/error.h"
#include "sim/ops/exchange/protocol.h"
#include "sim/planning/feasibility.h"
#include "sim/step/degrees.h"
#include "sim/step/layout.h"
#include "sim/step/validate.h"

namespace tokenyard::sim {
namespace {

/// One way in which the search may change a scenario.
struct Knob {
  /// Only the deployment is changed to save memory, and the model is changed last.
  enum class Changes : std::uint8_t { exchange, deployment, model };

  Changes changes;
  std::vector<Index> values;  ///< The best first.
  std::function<void(Scenario&, Index)> set;
};

/// Multiples of `unit` from `from`, not included, to `to`. Every one up to 1,024 units; past that,
/// those with no more than ten leading bits.
std::vector<Index> going(Index from, Index to, Index unit = 1) {
  std::vector<Index> values;
  for (Index units = 0; units * unit <= std::max(from, to);
       units +=
       static_cast<Index>(std::bit_floor<std::uint64_t>(std::max<Index>(units / 512, 1)))) {
    if (units * unit >= std::min(from, to) && units * unit != from) values.push_back(units * unit);
  }
  if (to < from) std::ranges::reverse(values);
  return values;
}

std::vector<Index> joined(std::vector<Index> first, const std::vector<Index>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// From 1 to `most`, the nearest to `value` first, and the larger of two as near.
std::vector<Index> around(Index value, Index most) {
  std::vector<Index> values = joined(going(value, most), going(value, 1));
  std::ranges::sort(values, {},
                    [&](Index other) { return std::pair(std::abs(other - value), -other); });
  return values;
}

/// Rows can be padded, so wider ones come first.
std::vector<Index> widths(Index width) {
  constexpr Index unit = 8;
  return joined(going(width, std::min(4 * width + 2048, max_model_width), unit),
                going(width, unit, unit));
}

void fill_ranks_with_experts(Scenario& scenario) {
  scenario.placement.redundant = 0;
  scenario.placement.redundant = scenario.even_redundancy();
  scenario.placement.is_by_load |= scenario.placement.redundant > 0;
}

/// One expert group over so many nodes.
void spread_over(Scenario& scenario, Index nodes) {
  scenario.cluster.nodes = nodes;
  if (scenario.parallel.expert)
    scenario.parallel.expert =
        std::max<Index>(scenario.cluster.ranks() / scenario.parallel.expert_tensor.value_or(1), 1);
  fill_ranks_with_experts(scenario);
}

/// Those that change least of the question first. A batch is not cut to less than an eighth while
/// more GPUs could hold it.
std::vector<Knob> knobs_of(const Scenario& from) {
  using enum Knob::Changes;
  const Model& shape = from.model;
  const Cluster& cluster = from.cluster;
  const Index tokens = from.workload.tokens_per_rank;
  const Index group = from.expert_group_size();
  const Index max_nodes = std::min(16 * cluster.nodes, max_ranks / cluster.ranks_per_node);
  // Other types would only make an engine pick another exchange, and a batch has its own lengths.
  const std::vector<Index> formats = from.exchange.stated_protocol.empty()
                                         ? std::vector<Index>{}
                                         : going(-1, std::ssize(quant_formats) - 1);
  const auto unless_batch = [&](std::vector<Index> values) {
    return from.step && !from.step->batch.empty() ? std::vector<Index>{} : std::move(values);
  };
  const auto set_group = [](Scenario& to, Index value) { to.parallel.expert = value; };
  const auto set_tokens = [](Scenario& to, Index value) { to.workload.tokens_per_rank = value; };
  const Step step = from.step.value_or(Step{});
  return {
      {exchange, around(from.exchange.sms.value_or(1), cluster.topology.gpu.sms),
       [](Scenario& to, Index value) { to.exchange.sms = value; }},
      {exchange, formats,
       [](Scenario& to, Index value) {
         to.exchange.combine_format = quant_formats.at(value);
         if (to.workload.backward) to.exchange.dispatch_format = to.exchange.combine_format;
       }},
      {exchange, from.workload.backward ? std::vector<Index>{} : formats,
       [](Scenario& to, Index value) { to.exchange.dispatch_format = quant_formats.at(value); }},
      {deployment, {0}, [](Scenario& to, Index /*value*/) { fill_ranks_with_experts(to); }},
      {deployment, unless_batch(going(tokens, divide_up(tokens, 8))), set_tokens},
      {deployment, from.parallel.expert ? around(group, cluster.ranks()) : std::vector<Index>{},
       set_group},
      {deployment, around(cluster.nodes, max_nodes),
       [](Scenario& to, Index value) { to.cluster.nodes = value; }},
      {deployment, around(cluster.ranks_per_node, cluster.topology.gpus_per_node),
       [](Scenario& to, Index value) { to.cluster.ranks_per_node = value; }},
      {deployment, going(group, 2), set_group},
      {deployment, around(from.parallel.tensor, cluster.domain_size()),
       [](Scenario& to, Index value) { to.parallel.tensor = value; }},
      {deployment, going(cluster.nodes, max_nodes), spread_over},
      {deployment,
       unless_batch(joined(joined({tokens}, going(tokens, 1)), going(tokens, tokens + 8))),
       set_tokens},
      {deployment, from.step ? unless_batch(going(step.context, 1)) : std::vector<Index>{},
       [changed = step](Scenario& to, Index value) { to.step.emplace(changed).context = value; }},
      {model, widths(shape.moe_latent_size),
       [is_latent = shape.moe_latent_size != shape.hidden_size](Scenario& to, Index value) {
         to.model.moe_latent_size = value;
         if (!is_latent) to.model.hidden_size = value;
       }},
      {model, widths(shape.expert_intermediate),
       [](Scenario& to, Index value) { to.model.expert_intermediate = value; }},
      {model, around(shape.top_k, std::min(shape.experts, max_top_k)),
       [](Scenario& to, Index value) { to.model.top_k = value; }},
      {model, around(shape.experts, std::min(2 * shape.experts, max_experts)),
       [](Scenario& to, Index value) { to.model.experts = value; }}};
}

struct Violations {
  std::size_t limits = 0;
  bool overflows = false;

  auto operator<=>(const Violations&) const = default;
};

/// Completes it first. A scenario that its reader would refuse has no end of them.
Violations violations_of(Scenario& scenario, double load) {
  if (!degrees_divide(scenario)) return {SIZE_MAX};
  try {
    complete(scenario);
    validate(scenario);
  } catch (const InputError&) {
    return {SIZE_MAX};
  }
  return {violated_constraints(scenario).size(),
          scenario.step && memory_of(scenario, *scenario.step, load).overflows()};
}

/// Turns each knob in turn to the first value that leaves the fewest violations, in three rounds.
/// The first takes only a value that clears them all and leaves the model as it is.
std::optional<Scenario> turn_knobs(Scenario scenario, double load) {
  Violations violations = violations_of(scenario, load);
  const std::size_t knobs = knobs_of(scenario).size();
  for (std::size_t turn = 0; turn < 3 * knobs && violations != Violations{}; ++turn) {
    const Knob knob = knobs_of(scenario)[turn % knobs];
    if (turn < knobs && knob.changes == Knob::Changes::model) continue;
    const Scenario before = scenario;
    for (const Index value : knob.values) {
      if (knob.changes != Knob::Changes::deployment && violations.limits == 0) break;
      Scenario trial = before;
      knob.set(trial, value);
      const Violations left = violations_of(trial, load);
      const bool gains = knob.changes == Knob::Changes::deployment
                             ? left < violations
                             : left.limits < violations.limits;
      if (!gains || (turn < knobs && left != Violations{})) continue;
      scenario = std::move(trial);
      violations = left;
      if (left == Violations{}) break;
    }
  }
  return violations == Violations{} ? std::optional(scenario) : std::nullopt;
}

/// If no one change makes room, the cluster is doubled and the search starts again.
std::optional<Scenario> search(Scenario scenario, double load) {
  // It has no say in a limit, and is slow to copy.
  scenario.cluster.topology.constants = {};
  for (int doublings = 0; doublings <= 4 && scenario.cluster.ranks() <= max_ranks; ++doublings) {
    if (std::optional<Scenario> found = turn_knobs(scenario, load)) return found;
    if (!scenario.step) break;
    spread_over(scenario, 2 * scenario.cluster.nodes);
  }
  return std::nullopt;
}

/// What even one GPU of the cluster lacks, no shape makes up for.
bool lacks_hardware(const Scenario& scenario) {
  const auto needs = protocol_of(scenario.exchange).hardware;
  return needs != nullptr && !std::ranges::all_of(needs({scenario.cluster.topology, 1, 1}),
                                                  &reference::Constraint::holds);
}

}  // namespace

std::optional<Scenario> nearest_feasible(const Scenario& scenario, double load) {
  if (scenario.is_training()) return nearest_training(scenario);
  if (lacks_hardware(scenario)) return {};
  // Drawing a load is slow, so the search takes it as given, and only what it finds is drawn.
  for (int tries = 0; tries < 6; ++tries) {
    std::optional<Scenario> found = search(scenario, load);
    if (!found) break;
    Feasibility fit;
    try {
      fit = feasibility_of(*found, TrafficCache(traffic_spec(*found)));
    } catch (const InputError&) {
      break;  // The gate does not take that shape.
    }
    if (!fit.violations.empty()) {
      load = 1.02 * fit.load;
      continue;
    }
    found->cluster.topology.constants = scenario.cluster.topology.constants;
    return found;
  }
  return {};
}

}  // namespace tokenyard::sim
