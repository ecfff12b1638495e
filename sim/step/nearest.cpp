#include "sim/step/nearest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <map>

#include "core/error.h"
#include "sim/step/start.h"

namespace tokenyard {
namespace {

/// One way in which the search may change a scenario.
struct Knob {
  /// Only the deployment is changed to save memory, and the model is changed last.
  enum class Of : std::uint8_t { exchange, deployment, model };

  Of of;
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
  scenario.redundant_experts = 0;
  scenario.redundant_experts = scenario.even_redundancy();
  scenario.is_placed_by_load |= scenario.redundant_experts > 0;
}

void set_tokens(Scenario& scenario, Index tokens) {
  scenario.tokens_per_rank = tokens;
  if (!scenario.step || !scenario.is_training()) return;
  scenario.step->context = std::clamp<Index>(longest_sequence(scenario), 1, scenario.step->context);
}

/// One expert group over so many nodes.
void spread(Scenario& scenario, Index nodes) {
  scenario.cluster.nodes = nodes;
  if (scenario.expert_parallel) scenario.expert_parallel = scenario.cluster.ranks();
  fill_ranks_with_experts(scenario);
}

/// Those that change least of the question first. A batch is not cut to less than an eighth while
/// more GPUs could hold it.
std::vector<Knob> knobs_of(const Scenario& from) {
  using enum Knob::Of;
  const Model& shape = from.model;
  const Cluster& cluster = from.cluster;
  const Index tokens = from.tokens_per_rank;
  const Index group = from.expert_group_size();
  const Index most_nodes = std::min(16 * cluster.nodes, max_ranks / cluster.ranks_per_node);
  const std::vector<Index> formats = going(-1, std::ssize(row_formats) - 1);
  const auto set_group = [](Scenario& to, Index value) { to.expert_parallel = value; };
  const Step step = from.step.value_or(Step{});
  return {
      {exchange, around(from.sms.value_or(1), cluster.topology.gpu.sms),
       [](Scenario& to, Index value) { to.sms = value; }},
      {exchange, formats,
       [](Scenario& to, Index value) {
         to.combine_format = row_formats.at(value);
         if (to.backward) to = backward_pass(to);
       }},
      {exchange, from.backward ? std::vector<Index>{} : formats,
       [](Scenario& to, Index value) { to.dispatch_format = row_formats.at(value); }},
      {deployment, {0}, [](Scenario& to, Index /*value*/) { fill_ranks_with_experts(to); }},
      {deployment, going(tokens, divide_up(tokens, 8)),
       [](Scenario& to, Index value) { to.tokens_per_rank = value; }},
      {deployment, from.expert_parallel ? around(group, cluster.ranks()) : std::vector<Index>{},
       set_group},
      {deployment, around(cluster.nodes, most_nodes),
       [](Scenario& to, Index value) { to.cluster.nodes = value; }},
      {deployment, around(cluster.ranks_per_node, cluster.topology.gpus_per_node),
       [](Scenario& to, Index value) { to.cluster.ranks_per_node = value; }},
      {deployment, going(group, 2), set_group},
      {deployment, around(from.tensor_parallel, cluster.domain_size()),
       [](Scenario& to, Index value) { to.tensor_parallel = value; }},
      {deployment, going(cluster.nodes, most_nodes), spread},
      {deployment, joined(joined({tokens}, going(tokens, 1)), going(tokens, tokens + 8)),
       set_tokens},
      {deployment, from.step ? going(step.context, 1) : std::vector<Index>{},
       [changed = step](Scenario& to, Index value) { to.step.emplace(changed).context = value; }},
      {model, widths(shape.hidden),
       [is_latent = shape.hidden != shape.width](Scenario& to, Index value) {
         to.model.hidden = value;
         if (!is_latent) to.model.width = value;
       }},
      {model, widths(shape.expert_intermediate),
       [](Scenario& to, Index value) { to.model.expert_intermediate = value; }},
      {model, around(shape.top_k, std::min(shape.experts, max_top_k)),
       [](Scenario& to, Index value) { to.model.top_k = value; }},
      {model, around(shape.experts, std::min(2 * shape.experts, max_experts)),
       [](Scenario& to, Index value) { to.model.experts = value; }}};
}

/// Every key that a knob changes.
std::map<std::string_view, std::string> settings_of(const Scenario& scenario, bool is_latent) {
  const Model& model = scenario.model;
  const Index ranks = scenario.cluster.ranks();
  std::vector<Index> batches;
  batches.reserve(scenario.batch_shares.size());
  for (const double share : scenario.batch_shares)
    batches.push_back(std::llround(share * real(scenario.tokens_per_rank)));
  const auto text = [](Index value) { return fmt::to_string(value); };
  return {
      {"cluster.gpus_per_node", text(scenario.cluster.ranks_per_node)},
      {"cluster.nodes", text(scenario.cluster.nodes)},
      {"exchange.combine_dtype", std::string(scenario.combine_format.name)},
      {"exchange.dispatch_dtype", std::string(scenario.dispatch_format.name)},
      {"exchange.sms", text(scenario.sms.value_or(0))},
      {"model.expert_intermediate", text(model.expert_intermediate)},
      {"model.experts", text(model.experts)},
      {is_latent ? "model.latent" : "model.hidden", text(model.hidden)},
      {"model.top_k", text(model.top_k)},
      {"parallel.data", text(scenario.states_data_parallel ? ranks / scenario.tensor_parallel : 0)},
      {"parallel.expert", text(scenario.expert_parallel.value_or(0))},
      {"parallel.tensor", text(scenario.tensor_parallel)},
      {"placement.kind", scenario.placement_name()},
      {"placement.redundant", text(scenario.redundant_experts)},
      {"step.context", text(scenario.step.value_or(Step{}).context)},
      {"workload.tokens_per_rank", batches.empty() ? text(scenario.tokens_per_rank)
                                                   : fmt::format("[{}]", fmt::join(batches, ","))}};
}

struct Obstacles {
  std::size_t limits = 0;
  bool overflows = false;

  auto operator<=>(const Obstacles&) const = default;
};

/// A scenario that its reader would refuse has no end of them.
Obstacles obstacles_of(const Scenario& scenario, double load) {
  try {
    validate(scenario);
  } catch (const InputError&) {
    return {SIZE_MAX};
  }
  return {broken_limits(scenario).size(),
          scenario.step && memory_of(scenario, *scenario.step, load).overflows()};
}

/// Turns each knob in turn to the first value that leaves the fewest obstacles, in three rounds.
/// The first takes only a value that clears them all and leaves the model as it is.
std::optional<Scenario> turn_knobs(Scenario scenario, double load) {
  Obstacles obstacles = obstacles_of(scenario, load);
  const std::size_t knobs = knobs_of(scenario).size();
  for (std::size_t turn = 0; turn < 3 * knobs && obstacles != Obstacles{}; ++turn) {
    const Knob knob = knobs_of(scenario)[turn % knobs];
    if (turn < knobs && knob.of == Knob::Of::model) continue;
    const Scenario before = scenario;
    for (const Index value : knob.values) {
      if (knob.of != Knob::Of::deployment && obstacles.limits == 0) break;
      Scenario trial = before;
      knob.set(trial, value);
      const Obstacles left = obstacles_of(trial, load);
      const bool gains =
          knob.of == Knob::Of::deployment ? left < obstacles : left.limits < obstacles.limits;
      if (!gains || (turn < knobs && left != Obstacles{})) continue;
      scenario = std::move(trial);
      obstacles = left;
      if (left == Obstacles{}) break;
    }
  }
  return obstacles == Obstacles{} ? std::optional(scenario) : std::nullopt;
}

/// If no one change makes room, the cluster is doubled and the search starts again.
std::optional<Scenario> search(Scenario scenario, double load) {
  // It has no say in a limit, and is slow to copy.
  scenario.cluster.topology.constants = {};
  for (int doublings = 0; doublings <= 4 && scenario.cluster.ranks() <= max_ranks; ++doublings) {
    if (std::optional<Scenario> found = turn_knobs(scenario, load)) return found;
    if (!scenario.step) break;
    spread(scenario, 2 * scenario.cluster.nodes);
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> nearest_that_starts(const Scenario& scenario, double load) {
  // Drawing a load is slow, so the search takes it as given, and only what it finds is drawn.
  for (int tries = 0; tries < 6; ++tries) {
    const std::optional<Scenario> found = search(scenario, load);
    if (!found) break;
    double own = load;
    try {
      if (found->step) own = fullest_load(*found, Draws(*found));
    } catch (const InputError&) {
      break;  // The gate does not take that shape.
    }
    if (obstacles_of(*found, own) != Obstacles{}) {
      load = 1.02 * own;
      continue;
    }
    const bool is_latent = scenario.model.hidden != scenario.model.width;
    const auto given = settings_of(scenario, is_latent);
    std::vector<std::string> settings;
    for (const auto& [key, value] : settings_of(*found, is_latent)) {
      if (value != given.at(key)) settings.push_back(fmt::format("{}={}", key, value));
    }
    return settings;
  }
  return {};
}

}  // namespace tokenyard
