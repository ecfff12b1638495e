#include "io/scheme_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "reference/routing/gate.h"

namespace tokenyard {
namespace {

bool names_code(const Field& kind, const Code& code) {
  return std::ranges::count(code.given, kind.text()) > 0 ||
         kind.text().find(':') != std::string::npos;
}

template <class Function>
Function load(const Field& kind, const Code& code, const Code::Load<Function>& loader) {
  if (!code.is_allowed && std::ranges::count(code.given, kind.text()) == 0) {
    kind.refuse(
        fmt::format("names the code {}, which runs only with --allow-code, or in Python "
                    "with allow_code=True",
                    quote(kind.text())));
  }
  if (!loader) {
    throw Unavailable(
        kind.remark("names Python code, and this program has no Python; the "
                    "tokenyard command that `pip install .` gives has"));
  }
  return at_place(kind.place(), [&] { return loader(kind.text(), kind.node().folder); });
}

std::string key_of_code(const Field& kind) {
  return (std::filesystem::path(kind.node().folder) / kind.text()).string();
}

/// The model's groups, or else a group for each node, of which half are kept.
void choose_groups(const Scenario& scenario, GateOptions& options) {
  const Model& model = scenario.model;
  const Index nodes = divide_up(scenario.expert_group_size(), scenario.cluster.ranks_per_node);
  options.groups = model.groups > 1 || model.experts % nodes != 0 ? model.groups : nodes;
  options.top_groups = model.groups > 1
                           ? model.top_groups
                           : std::max(divide_up(options.groups, 2),
                                      divide_up(model.top_k * options.groups, model.experts));
}

GateOptions read_options(const Field& field, const BuiltInGate& gate, const Scenario& scenario) {
  GateOptions options = gate.usual;
  const auto option = [&](std::string_view key) {
    return std::ranges::count(gate.keys, key) > 0 ? field.find(key) : std::nullopt;
  };
  options.rate /= real(scenario.model.experts);
  if (options.groups == 0) choose_groups(scenario, options);
  const auto groups = option("groups");
  const Index usual = options.groups;
  if (groups) options.groups = groups->integer(1, max_experts);
  if (option("top_groups") || options.groups != usual)
    options.top_groups = field["top_groups"].integer(1, options.groups);
  if (const auto factor = option("factor")) options.factor = factor->number(0.01, 1000);
  if (const auto rate = option("rate")) options.rate = rate->number(0, 1);
  at_place<Misfit>(field.place(), [&] {
    validate(Gate{.top_k = scenario.model.top_k,
                  .groups = options.groups,
                  .top_groups = options.top_groups},
             scenario.model.experts);
  });
  return options;
}

GateRule built_in(const Field& field, const BuiltInGate& gate, const Scenario& scenario) {
  if (gate.start == nullptr) return {};
  const GateOptions options = read_options(field, gate, scenario);
  std::vector<std::string> words;
  for (const std::string_view key : gate.keys) {
    if (key == "rate") words.push_back(fmt::format("rate {:.3g}", options.rate));
    if (key == "factor") words.push_back(fmt::format("factor {}", options.factor));
    if (key == "groups" && (options.groups > 1 || gate.usual.groups == 0))
      words.push_back(fmt::format("{} of {} groups", options.top_groups, options.groups));
  }
  std::string name(gate.name);
  if (!words.empty()) name += fmt::format(" ({})", fmt::join(words, ", "));
  return {name, fmt::format("{} {}", name, options.rate),
          [options, start = gate.start](const Surroundings& site) { return start(options, site); },
          gate.steps};
}

}  // namespace

void read_gate(const Node& node, Scenario& scenario, const Code& code, Warnings& warnings) {
  const Node whole = in_full(node, "kind");
  const Field field(whole, "workload.gate");
  field.allow_keys({"kind", "steps", "groups", "top_groups", "factor", "rate"});
  const Field kind = field["kind"];
  std::vector<std::string_view> taken;
  if (names_code(kind, code)) {
    scenario.gate = {kind.text(), key_of_code(kind), load(kind, code, code.gate)};
  } else {
    const BuiltInGate gate = kind.one_of(built_in_gates(), "gate");
    scenario.gate = built_in(field, gate, scenario);
    taken = gate.keys;
  }
  scenario.gate.steps = field.integer_or("steps", 1, max_gate_steps, scenario.gate.steps);
  for (const Node::Entry& entry : whole.entries) {
    if (entry.key != "kind" && entry.key != "steps" && std::ranges::count(taken, entry.key) == 0)
      warnings.push_back(field[entry.key].remark("has no effect on " + printable(kind.text())));
  }
}

void read_placement(const Node& node, Scenario& scenario, const Code& code) {
  const Node whole = in_full(node, "kind");
  const Field field(whole, "placement");
  field.allow_keys({"kind", "redundant", "fitted_on"});
  scenario.redundant_experts =
      field.integer_or("redundant", 0, max_experts - scenario.model.experts, 0);
  const auto kind = field.find("kind");
  if (kind && names_code(*kind, code)) {
    scenario.placer = {kind->text(), key_of_code(*kind), load(*kind, code, code.placement)};
    scenario.is_placed_by_load = true;
  } else {
    scenario.is_placed_by_load = kind ? kind->one_of(built_in_placements, "placement").value
                                      : scenario.redundant_experts > 0 || field.find("fitted_on");
  }
  if (!scenario.is_placed_by_load && scenario.redundant_experts > 0)
    field["redundant"].refuse("needs placement.kind to be eplb");
  at_place<Misfit>(field.place(), [&] { validate(scenario); });
}

}  // namespace tokenyard
