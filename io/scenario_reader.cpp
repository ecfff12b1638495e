#include "io/scenario_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/fields.h"
#include "io/model_reader.h"
#include "io/routing_reader.h"
#include "io/source.h"
#include "io/topology_reader.h"
#include "sim/fabric/fabric.h"
#include "sim/fabric/faults.h"
#include "sim/groups.h"
#include "sim/protocols/protocol.h"

namespace tokenyard {
namespace {

Fault read_fault(const Field& field, const Cluster& cluster) {
  std::vector<std::string_view> keys(fault_parts.begin(), fault_parts.end());
  keys.emplace_back("speed");
  field.allow_keys(keys);
  const auto is_named = [&](std::string_view part) { return field.find(part).has_value(); };
  if (std::ranges::count_if(fault_parts, is_named) != 1)
    field.refuse("must name one part and its rank, as in {nic: 3, speed: 0.5}");
  const auto* part = std::ranges::find_if(fault_parts, is_named);
  Fault fault{static_cast<Fault::Part>(part - fault_parts.begin()),
              field[*part].integer(0, cluster.ranks() - 1), field["speed"].number(0, 1)};
  if (fault.speed > 0 && fault.speed < 1e-6) field["speed"].refuse("must be 0, or 1e-6 at least");
  const auto is_same = [&](const Fault& other) {
    return other.part == fault.part && other.rank == fault.rank;
  };
  if (std::ranges::any_of(cluster.faults, is_same)) field.refuse("names this part twice");
  return fault;
}

/// One, a list, or none.
void read_faults(const Node& node, Cluster& cluster) {
  constexpr std::size_t most = 256;
  if (node.is_none()) return;
  if (node.entries.size() > most)
    Field(node, "cluster.faults").refuse(fmt::format("may list {} at most", most));
  for (const Node::Entry& item :
       node.is_list ? node.entries : std::vector<Node::Entry>{{"", node.place, node}}) {
    const Fault fault = read_fault({item.value, "cluster.faults"}, cluster);
    if (fault.speed == 1) continue;
    cluster.faults.push_back(fault);
    at_place<Misfit>(item.value.place, [&] { validate(fault, cluster); });
  }
}

Cluster read_cluster(const Field& field) {
  field.allow_keys({"topology", "nodes", "gpus_per_node", "faults"});
  Cluster cluster{read_topology(field["topology"].node()), field["nodes"].integer(1, max_ranks)};
  const Index gpus = cluster.topology.gpus_per_node;
  cluster.ranks_per_node = field.integer_or("gpus_per_node", 1, gpus, gpus);
  if (cluster.ranks() > max_ranks) {
    throw Misfit(field["nodes"].remark(
        fmt::format("gives {} ranks; the limit is {}", cluster.ranks(), max_ranks)));
  }
  at_place<Misfit>(field["nodes"].place(), [&] { validate(cluster); });
  if (const auto faults = field.find("faults")) read_faults(faults->node(), cluster);
  return cluster;
}

void read_parallel(const Field& field, Scenario& scenario) {
  field.allow_keys({"expert", "tensor", "data"});
  const Index ranks = scenario.cluster.ranks();
  const auto size_of = [&](const Field& degree) {
    const Index size = degree.integer(1, max_ranks);
    at_place<Misfit>(degree.place(), [&] { validate_runs(size, scenario.cluster); });
    return size;
  };
  if (const auto expert = field.find("expert")) scenario.expert_parallel = size_of(*expert);
  const auto tensor = field.find("tensor");
  if (tensor) scenario.tensor_parallel = size_of(*tensor);
  const auto data = field.find("data");
  if (!data) return;
  scenario.states_data_parallel = true;
  const Index copies = data->integer(1, max_ranks);
  if (!tensor) scenario.tensor_parallel = ranks / copies;
  if (copies * scenario.tensor_parallel != ranks) {
    throw Misfit(data->remark(
        fmt::format("times parallel.tensor must be the cluster's {} ranks, not {} x {}", ranks,
                    copies, scenario.tensor_parallel)));
  }
  at_place<Misfit>(data->place(),
                   [&] { validate_runs(scenario.tensor_parallel, scenario.cluster); });
}

/// One count for all ranks, or a list that repeats over them.
void read_batches(const Field& tokens, Scenario& scenario) {
  if (!tokens.node().is_list) {
    scenario.tokens_per_rank = tokens.integer(1, max_slots);
    return;
  }
  for (const Node::Entry& item : tokens.node().entries) {
    const Index count = Field(item.value, "a rank's count of tokens").integer(0, max_slots);
    scenario.tokens_per_rank = std::max(scenario.tokens_per_rank, count);
    scenario.batch_shares.push_back(real(count));
  }
  if (scenario.tokens_per_rank == 0) tokens.refuse("gives no rank a token");
  for (double& share : scenario.batch_shares) share /= real(scenario.tokens_per_rank);
  if (std::ranges::min(scenario.batch_shares) == 1) scenario.batch_shares.clear();
}

void read_workload(const Field& field, Scenario& scenario, LoadFiles& files, Warnings& warnings) {
  field.allow_keys({"tokens_per_rank", "routing", "gate", "seed", "pass"});
  const Field tokens = field["tokens_per_rank"];
  read_batches(tokens, scenario);
  at_place<Misfit>(tokens.place(), [&] { validate(scenario); });
  if (const auto routing = field.find("routing"))
    read_routing(routing->node(), scenario, files, warnings);
  if (const auto seed = field.find("seed")) scenario.routing.seed = seed->integer(0, max_seed);
  if (const auto pass = field.find("pass")) {
    scenario.backward = pass->choice<bool>({{"forward", false}, {"backward", true}}, "pass");
    if (scenario.backward && scenario.step)
      pass->refuse("is for one layer; a training step has both passes");
  }
}

Step read_step(const Node& node, const Model& model) {
  const Node whole = in_full(node, "kind");
  const Field field(whole, "step");
  field.allow_keys({"kind", "context", "micro_batches", "accumulation", "attention", "kv_dtype",
                    "reserve", "draws", "price_per_gpu_hour"});
  Step step;
  step.kind = field["kind"].one_of(step_kinds, "kind of step").kind;
  step.context = field.integer_or("context", 1, max_context, step.context);
  step.micro_batches = field.integer_or("micro_batches", 1, 2, step.micro_batches);
  step.accumulation = field.integer_or("accumulation", 1, 1 << 16, step.accumulation);
  if (step.accumulation > 1 && step.kind != Step::Kind::training)
    field["accumulation"].refuse("is for training");
  step.kv_format = read_format(field, "kv_dtype");
  if (const auto size = field.find("reserve"))
    step.reserve = size->quantity(parse_size, "0 GB", "1000 TB");
  step.draws = field.integer_or("draws", 1, 100, step.draws);
  if (const auto price = field.find("price_per_gpu_hour"))
    step.price_per_gpu_hour = price->number(0, 1e9);
  if (const auto time = field.find("attention"))
    step.attention = time->quantity(parse_time, "0 s", "1000 s");
  if (model.moe_layers == 0) field.refuse("needs model.moe_layers");
  if (model.attention.empty() && !step.attention) {
    field.refuse(
        "needs attention, whose shape the model does not give or which has no roofline here; give "
        "one layer's time, as in step.attention: 300 us, or else model.attention");
  }
  return step;
}

void read_exchange(const Field& field, Scenario& scenario, Warnings& warnings) {
  field.allow_keys({"protocol", "dispatch_dtype", "combine_dtype", "sms", "expert_kernel"});
  const Protocol protocol = field["protocol"].one_of(protocols(), "protocol");
  scenario.protocol = protocol.name;
  scenario.dispatch_format = read_format(field, "dispatch_dtype");
  scenario.combine_format = read_format(field, "combine_dtype");
  if (const auto kernel = field.find("expert_kernel")) {
    scenario.expert_kernel = kernel->one_of(expert_kernels, "expert kernel").name;
    if (protocol.experts != nullptr)
      warnings.push_back(kernel->remark("has no effect on " + scenario.protocol));
  }
  if (const auto sms = field.find("sms")) {
    scenario.sms = sms->integer(1, scenario.cluster.topology.gpu.sms);
    if (!protocol.sms) warnings.push_back(sms->remark("has no effect on " + scenario.protocol));
  }
}

void read_simulation(const Field& field, Scenario& scenario) {
  field.allow_keys({"solver"});
  const auto solver = field.find("solver");
  if (!solver) return;
  std::vector<Choice<std::optional<Solver>>> known = {{"auto", std::nullopt}};
  for (const auto& own : solvers) known.push_back({own.name, own.solver});
  scenario.solver = solver->one_of(known, "solver").value;
  at_place<Misfit>(solver->place(), [&] { validate(scenario); });
}

}  // namespace

Node scenario_document(const Asked& asked, const std::vector<std::string>& settings) {
  Node document = resolve(asked.node, {"scenario", "scenarios"});
  assign(document, settings);
  return document;
}

Scenario read_scenario(const Asked& asked, const std::vector<std::string>& settings,
                       Warnings& warnings) {
  LoadFiles files;
  return read_scenario(scenario_document(asked, settings), files, warnings, asked.code);
}

Scenario read_scenario(const Node& document, LoadFiles& files, Warnings& warnings,
                       const Code& code) {
  const Field root(document, "");
  root.allow_keys(scenario_keys);

  Scenario scenario;
  const auto step = root.find("step");
  const bool has_step = step && !step->node().is_none();
  scenario.model = read_model(root["model"].node(), has_step, warnings);
  scenario.cluster = read_cluster(root["cluster"]);
  if (has_step) scenario.step = read_step(step->node(), scenario.model);
  if (const auto parallel = root.find("parallel")) read_parallel(*parallel, scenario);
  if (const auto faults = root["cluster"].find("faults"))
    at_place<Misfit>(faults->place(), [&] { validate_losses(scenario); });
  if (has_step) at_place<Misfit>(step->place(), [&] { validate(scenario); });
  const auto placement = root.find("placement");
  if (placement) read_placement(placement->node(), scenario, code);
  read_workload(root["workload"], scenario, files, warnings);
  if (const auto file = placement ? placement->find("fitted_on") : std::nullopt) {
    read_fitted_loads(*file, scenario, files, warnings);
    if (!scenario.is_placed_by_load) warnings.push_back(file->remark("has no effect on blocks"));
  }
  if (const auto gate = root["workload"].find("gate")) {
    read_gate(gate->node(), scenario, code, warnings);
    at_place<Misfit>(gate->place(), [&] { validate(scenario); });
  }
  read_exchange(root["exchange"], scenario, warnings);
  if (const auto simulation = root.find("simulation")) read_simulation(*simulation, scenario);
  return scenario.backward ? backward_pass(scenario) : scenario;
}

}  // namespace tokenyard
