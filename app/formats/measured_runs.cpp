#include "app/formats/measured_runs.h"

#include <fmt/format.h>

#include "app/files/json_lines.h"
#include "app/formats/deployment.h"

namespace tokenyard::app {
namespace {

/// Lengths that are uniform from that share of the longest.
void spread_from(RowScenario& scenario, const std::optional<Field>& share) {
  if (share)
    scenario.state("serving.requests.spread",
                   (1 - share->number(0, 1)) / (1 + share->number(0, 1)));
}

void add_pool(RowScenario& scenario, const Row& row, const std::string& pool, Index experts) {
  const std::string path = pool == "worker" ? "serving." : "serving." + pool + ".";
  for (const auto& [key, column] : {std::pair{"workers", "count"},
                                    {"parallel.tensor", "attn_tp"},
                                    {"parallel.data", "attn_dp"},
                                    {"parallel.pipeline", "pp"},
                                    {"parallel.expert", "moe_ep"},
                                    {"parallel.expert_tensor", "moe_tp"},
                                    {"max_batch_tokens", "max_batch_tokens"},
                                    {"max_running_requests", "max_requests"}})
    scenario.copy(path + key, pool + "_" + column);
  const std::string owner = pool == "worker" ? "" : path;
  const std::string exchange = lower_case(row.text_or(pool + "_a2a", "default"));
  if (exchange != "default") {
    scenario.state(owner + "exchange.protocol", exchange.ends_with("one-sided") ? "mnnvl-one-sided"
                                                : exchange.ends_with("two-sided")
                                                    ? "mnnvl-two-sided"
                                                    : exchange);
  }
  if (const auto slots = row.find(pool + "_expert_slots"))
    scenario.state(owner + "placement.redundant",
                   slots->integer(experts, sim::max_experts) - experts);
}

Node model_of(const Row& row, InputFiles& inputs) {
  Node model = model_in(row);
  const std::optional<Field> dtype = row.find("weight_dtype");
  if (!dtype) return model;
  Warnings unused;
  // The table does not tell FP8's two kinds of scales apart.
  const std::string own(read_model(model, true, inputs, unused).expert_format.name);
  if (own.starts_with(lower_case(dtype->text()))) return model;
  model.child("expert_dtype", dtype->place()) = dtype->node();
  if (same_name(dtype->text(), "fp8") || same_name(dtype->text(), "bf16"))
    model.child("dtype", dtype->place()) = dtype->node();
  return model;
}

Node scenario_of_row(const Row& row, InputFiles& inputs) {
  RowScenario scenario(row, {row.place()});
  const Node named = model_of(row, inputs);
  Warnings unused;
  const sim::Model model = read_model(named, true, inputs, unused);
  scenario.set("model", named);
  scenario.set("cluster.topology", row["gpu"].node());
  scenario.copy("cluster.gpus", "total_gpus");
  scenario.set("serving.engine", row["engine"].node());
  scenario.copy("serving.software_date", "date");
  // Where the cache's type is not known, it is taken to be narrow if the weights are.
  const std::string cache =
      lower_case(row.text_or("kv_dtype", model.expert_format.name == "bf16" ? "auto" : "fp8"));
  if (cache != "auto") scenario.state("serving.kv_dtype", cache);
  if (!row.find("prefill_count") && !row.find("decode_count")) row["worker_count"];
  for (const std::string pool : {"worker", "prefill", "decode"}) {
    if (row.find(pool + "_count")) add_pool(scenario, row, pool, model.experts);
  }
  if (scenario.copy("serving.speculation.draft_tokens", "draft_tokens"))
    scenario.copy("serving.speculation.accept_length", "accept_length");
  scenario.set("serving.requests.input_tokens", row["mean_isl"].node());
  scenario.set("serving.requests.output_tokens", row["mean_osl"].node());
  // Exactly equal lengths would keep all clients in step, which is not taken for granted.
  scenario.state("serving.requests.spread", 0.1);
  spread_from(scenario, row.find("range_ratio"));
  scenario.copy("serving.requests.concurrency", "concurrency");
  scenario.copy("serving.requests.rate", "request_rate");
  scenario.copy("serving.requests.count", "num_requests");
  return std::move(scenario.document);
}

/// The scenario with the load that the benchmark ran.
Node scenario_of_benchmark(const Row& row, Node document) {
  RowScenario scenario(row, std::move(document));
  Node& serving = scenario.document.child("serving", row.place());
  Node& requests = serving.child("requests", row.place());
  for (const char* key : {"concurrency", "rate", "trace", "warmup"}) requests.take(key);
  const bool speculates =
      serving.find("speculation") != nullptr && !serving.find("speculation")->is_none();
  const double count = real(row["completed"].integer(1, sim::max_requests));
  scenario.copy("serving.requests.count", "completed");
  scenario.state("serving.requests.input_tokens",
                 row["total_input_tokens"].number(count, 1e15) / count);
  scenario.state("serving.requests.output_tokens",
                 row["total_output_tokens"].number(count, 1e15) / count);
  scenario.copy("serving.requests.concurrency", "max_concurrency");
  if (!same_name(row.text_or("request_rate", "inf"), "inf"))
    scenario.copy("serving.requests.rate", "request_rate");
  if (row.text_or("dataset_name", "").starts_with("random"))
    spread_from(scenario, row.find("random_range_ratio"));
  for (const char* column : {"accept_length", "spec_decode_acceptance_length"}) {
    if (speculates) scenario.copy("serving.speculation.accept_length", column);
  }
  return std::move(scenario.document);
}

class RunReader {
 public:
  RunReader(const RunContext& context, std::set<std::string>& warnings)
      : context_(context), warnings_(warnings) {
    source_.inputs = context.inputs;
  }

  void read_table(const TextFile& file) {
    for_each_row(file, "mean_isl", [&](const Row& row) { add_table_row(row); });
  }

  void read_benchmark(const TextFile& file) {
    if (context_.scenario.empty())
      throw InputError(
          {file.path},
          "a benchmark's result does not say what it ran on; give that as --scenario FILE");
    const Node document = scenario_document(source_);
    if (!is_served(document)) throw InputError({context_.scenario}, "the scenario needs serving");
    for_each_json_line(file, [&](const Node& cells) {
      const Row row(cells);
      if (row.text_or("failed", "0") != "0")
        warnings_.insert(
            row["failed"].remark("is not 0, so the server had more load than is simulated"));
      sim::MeasuredRun& run = start_run(rows, row, sim::serving_system);
      finish(run, scenario_of_benchmark(row, document), true);
      run.family = run.deployment.any_stage().model.name;
      run.setup = context_.scenario;
      constexpr std::array columns = {"output_throughput", "mean_ttft_ms", "median_ttft_ms",
                                      "mean_tpot_ms", "median_tpot_ms"};
      for (std::size_t i = 0; i < columns.size(); ++i)
        run.measured.at(i) = measured_in(row, columns.at(i));
      if (auto& rate = run.measured[sim::RunFigures::throughput])
        *rate /= real(run.deployment.gpus());
    });
  }

  std::vector<sim::MeasuredRun> rows;

 private:
  void add_table_row(const Row& row) {
    sim::MeasuredRun& run = start_run(rows, row, sim::serving_system);
    run.trusts_ttft = row.text_or("flags", "").find("prefix-cache-on") == std::string::npos;
    for (std::size_t i = 0; i < sim::run_figures.size(); ++i)
      run.measured.at(i) = measured_in(row, sim::run_figures.at(i));
    try {
      finish(run, scenario_of_row(row, *context_.inputs), context_.is_on_own_gpu(row));
    } catch (const InputError& error) {
      run.fault = error.place() == nullptr ? InputError(row.place(), error.what()) : error;
      return;
    }
    run.setup = run.family + " " + layout_of(run.deployment);
  }

  void finish(sim::MeasuredRun& run, Node document, bool is_on_own) {
    Warnings warnings;
    run.deployment =
        read_deployment(source_, context_.finished(std::move(document), is_on_own), warnings);
    for (sim::Pool& pool : run.deployment.pools) context_.calibrate(pool.stage);
    warnings_.insert(warnings.begin(), warnings.end());
  }

  const RunContext& context_;
  std::set<std::string>& warnings_;
  ScenarioSource source_ = context_.scenario;
};

}  // namespace

bool has_runs(const TextFile& file) {
  return is_json_object(file.text) ? file.text.find("\"total_output_tokens\"") != std::string::npos
                                   : has_heading(file.text, "mean_isl");
}

std::vector<sim::MeasuredRun> read_runs(const std::vector<TextFile>& files,
                                        const RunContext& context,
                                        std::set<std::string>& warnings) {
  RunReader reader(context, warnings);
  for (const TextFile& file : files)
    is_json_object(file.text) ? reader.read_benchmark(file) : reader.read_table(file);
  return std::move(reader.rows);
}

}  // namespace tokenyard::app
