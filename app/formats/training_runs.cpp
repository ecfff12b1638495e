#include "app/formats/training_runs.h"

#include "sim/ops/exchange/protocol.h"
#include "sim/step/degrees.h"

namespace tokenyard::app {
namespace {

/// Another depth than the checkpoint's is in the config, if there is one; and else it is that of
/// the MoE layers which changes.
Node trained_model_of(const Row& row, InputFiles& inputs) {
  const std::optional<Field> depth = row.find("layers");
  Node named = model_in(row);
  if (!depth) return named;
  if (const auto config = row.find("config")) named.text = config->text();
  Warnings unused;
  const sim::Model model = read_model(named, true, inputs, unused);
  const Index layers = depth->integer(model.dense_layers + 1, sim::max_layers);
  if (layers == sim::layer_count(model)) return named;
  if (model.attention.size() > 1)
    depth->refuse(
        "cannot change a model with several kinds of attention; give a config of that depth");
  const auto count = [&](Index value) { return Node{depth->place(), "", fmt::to_string(value)}; };
  named.child("moe_layers", depth->place()) = count(layers - model.dense_layers);
  for (const sim::Attention& kind : model.attention) {
    named.child("attention", {}).child(std::string(name_of(kind.kind)), {}).child("layers", {}) =
        count(layers);
  }
  return named;
}

bool is_on(const Row& row, std::string_view column) {
  const std::optional<Field> cell = row.find(column);
  return cell && !cell->is_word("false") && (cell->is_word("true") || cell->integer(0, 1) == 1);
}

void add_options(RowScenario& scenario, const Row& row) {
  const std::string framework = lower_case(row.text_or("framework", "megatron"));
  const bool is_known = std::ranges::count(sim::frameworks, framework, &sim::Framework::name) > 0;
  scenario.state("step.framework", is_known                            ? framework
                                   : framework.starts_with("megatron") ? "megatron"
                                                                       : "other");
  if (is_on(row, "fsdp")) scenario.state("parallel.sharding", "fsdp");
  if (is_on(row, "a2a_overlap")) {
    scenario.state("step.overlap_exchange", true);
    // Megatron overlaps it only with virtual stages.
    if (row.find("pp") && row["pp"].integer(1, sim::max_layers) > 1 && !row.find("vp") &&
        !row.find("pp_layout"))
      scenario.state("step.schedule", "dualpipe");
  }
  scenario.copy("step.schedule", "schedule");
  if (const auto graphs = row.find("cuda_graph")) {
    scenario.state(
        "step.cuda_graphs",
        graphs->choice<std::string_view>(
            {{"none", "false"}, {"partial", "partial"}, {"full", "true"}}, "CUDA graph"));
  }
  const std::optional<Field> routing = row.find("routing");
  constexpr std::string_view capacity = "capacity-";
  if (routing && lower_case(routing->text()).starts_with(capacity)) {
    scenario.set("step.capacity_factor",
                 {routing->place(), "", routing->text().substr(capacity.size())});
  } else {
    scenario.copy("workload.routing", "routing");
  }
}

Node training_scenario_of(const Row& row, InputFiles& inputs) {
  RowScenario scenario(row, {row.place()});
  scenario.set("model", trained_model_of(row, inputs));
  scenario.state("step.kind", "training");
  for (const auto& [key, column] : {std::pair{"cluster.topology", "gpu"},
                                    {"cluster.gpus", "gpus"},
                                    {"step.context", "seq_len"},
                                    {"step.global_batch", "global_batch"}})
    scenario.set(key, row[column].node());
  for (const auto& [key, column] : {std::pair{"parallel.tensor", "tp"},
                                    {"parallel.pipeline", "pp"},
                                    {"parallel.virtual_stages", "vp"},
                                    {"parallel.context", "cp"},
                                    {"parallel.expert", "ep"},
                                    {"parallel.expert_tensor", "etp"},
                                    {"parallel.layout", "pp_layout"},
                                    {"exchange.protocol", "dispatcher"},
                                    {"step.micro_batch_size", "micro_batch"},
                                    {"step.precision", "dtype"},
                                    {"step.mtp_layers", "mtp_layers"},
                                    {"step.recompute", "recompute"},
                                    {"step.software_date", "date"}})
    scenario.copy(key, column);
  add_options(scenario, row);
  return std::move(scenario.document);
}

/// Runs are tuned before they are published. So one that does not say is taken to have used the
/// library that is made for its fabric, if that takes its shape.
void assume_dispatcher(sim::Scenario& scenario) {
  if (!scenario.exchange.stated_protocol.empty() || scenario.expert_tensor_size() > 1 ||
      scenario.moe_group_size() == 1)
    return;
  const sim::Topology& topology = scenario.cluster.topology;
  const bool spans_nodes = topology.nvlink && topology.nvlink->domain > topology.gpus_per_node;
  sim::ExchangeCall call(scenario);
  call.config.protocol = call.config.stated_protocol = spans_nodes ? "hybridep" : "deepep-normal";
  if (requirements_of(call).broken().empty()) scenario.exchange = call.config;
}

void read_run(const Row& row, const RunContext& context, sim::TrainingRun& run,
              Warnings& warnings) {
  ScenarioSource source("");
  source.inputs = context.inputs;
  const Node document =
      context.finished(training_scenario_of(row, *context.inputs), context.is_on_own_gpu(row));
  run.scenario = read_document(source, document, {}, warnings);
  run.knows_recompute = Field(document, "")["step"].find("recompute").has_value();
  context.calibrate(run.scenario);
  assume_dispatcher(run.scenario);
  if (const auto time = measured_in(row, "step_s"); time && !run.tokens_per_second_per_gpu)
    run.tokens_per_second_per_gpu = sim::trained_tokens_per_gpu(run.scenario) / *time;
}

}  // namespace

bool has_training_runs(const TextFile& file) { return has_heading(file.text, "global_batch"); }

std::vector<sim::TrainingRun> read_training_runs(const std::vector<TextFile>& files,
                                                 const RunContext& context,
                                                 std::set<std::string>& warnings) {
  std::vector<sim::TrainingRun> runs;
  const auto add_row = [&](const Row& row) {
    sim::TrainingRun& run = start_run(runs, row, sim::training_system);
    run.is_doubtful = row.text_or("flags", "").find("doubtful") != std::string::npos;
    run.tokens_per_second_per_gpu = measured_in(row, "tokens_per_s_per_gpu");
    if (const auto size = measured_in(row, "peak_memory_gib"))
      run.peak_memory = Bytes{*size * 0x1p30};
    try {
      Warnings own;
      read_run(row, context, run, own);
      warnings.insert(own.begin(), own.end());
    } catch (const InputError& error) {
      run.fault = error.place() == nullptr ? InputError(row.place(), error.what()) : error;
    }
  };
  for (const TextFile& file : files) for_each_row(file, "global_batch", add_row);
  return runs;
}

}  // namespace tokenyard::app
