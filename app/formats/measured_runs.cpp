#include "app/formats/measured_runs.h"

#include <fmt/format.h>

#include <filesystem>
#include <ranges>

#include "app/files/csv.h"
#include "app/files/json_lines.h"
#include "app/formats/deployment.h"
#include "sim/engine/confidence.h"

namespace tokenyard::app {
namespace {

constexpr std::size_t max_runs = 5000;

/// Builds the scenario that a row stands for. Each value keeps its cell's place.
class RowScenario {
 public:
  RowScenario(const Row& row, Node start) : document(std::move(start)), row_(row) {}

  void set(std::string_view path, Node value) {
    Node* node = &document;
    for (const auto part : std::views::split(path, '.'))
      node = &node->child({part.begin(), part.end()}, value.place);
    *node = std::move(value);
  }
  void state(std::string_view path, const auto& value) {
    set(path, {row_.place(), "", fmt::to_string(value)});
  }
  /// If the row has that cell.
  bool copy(std::string_view path, std::string_view column) {
    const std::optional<Field> cell = row_.find(column);
    if (cell) set(path, cell->node());
    return cell.has_value();
  }
  /// Lengths that are uniform from that share of the longest.
  void spread_from(std::string_view column) {
    if (const auto cell = row_.find(column))
      state("serving.requests.spread", (1 - cell->number(0, 1)) / (1 + cell->number(0, 1)));
  }

  Node document;

 private:
  const Row& row_;
};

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

/// A checkpoint's name says more of its types than its config does, if it is known.
Node model_of(const Row& row, InputFiles& inputs) {
  const std::optional<Field> config = row.find("config");
  const std::optional<Field> name = config ? row.find("model") : row["model"];
  const bool is_known = name && (!config || checkpoint_named(name->node()));
  Node model = (is_known ? *name : row["config"]).node();
  model.folder = std::filesystem::path(row.place().source).parent_path();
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
  scenario.spread_from("range_ratio");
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
    scenario.spread_from("random_range_ratio");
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
    if (!context.topology.empty()) own_ = read_topology(own_name_, *context.inputs);
  }

  void read_table(const TextFile& file) {
    CsvReader csv(file.text, file.path, "mean_isl");
    const std::size_t before = rows.size();
    while (Node* cells = csv.next()) {
      for (Node::Entry& cell : cells->entries) {
        const bool is_a_number = cell.value.text && cell.value.text->find_first_not_of(
                                                        "0123456789.,") == std::string::npos;
        if (csv.has_decimal_commas() && is_a_number && cell.key != "engine_version")
          respell_decimal_comma(cell.value);
      }
      add_table_row(Row(*cells));
    }
    if (rows.size() == before) throw InputError({file.path}, "the table has no rows");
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
      sim::MeasuredRun& run = start(row, std::filesystem::path(file.path).filename());
      finish(run, scenario_of_benchmark(row, document), true);
      run.family = run.deployment.any_stage().model.name;
      run.setup = context_.scenario;
      constexpr std::array columns = {"output_throughput", "mean_ttft_ms", "median_ttft_ms",
                                      "mean_tpot_ms", "median_tpot_ms"};
      for (std::size_t i = 0; i < columns.size(); ++i)
        run.measured.at(i) = figure(row, columns.at(i));
      if (auto& rate = run.measured[sim::RunFigures::throughput])
        *rate /= real(run.deployment.gpus());
    });
  }

  std::vector<sim::MeasuredRun> rows;

 private:
  /// Benchmarks write 0 for what they could not measure.
  static std::optional<double> figure(const Row& row, std::string_view column) {
    const std::optional<Field> cell = row.find(column);
    const double value = cell ? cell->number(0, 1e12) : 0;
    return value > 0 ? std::optional(value) : std::nullopt;
  }

  sim::MeasuredRun& start(const Row& row, const std::string& source) {
    if (rows.size() == max_runs)
      throw InputError(row.place(), fmt::format("the limit is {} runs", max_runs));
    sim::MeasuredRun& run = rows.emplace_back();
    run.id = row.text_or("id", fmt::format("{}:{}", row.place().source, row.place().line));
    run.source = sim::source_of_runs(row.text_or("source", source));
    run.place = row.place();
    return run;
  }

  void add_table_row(const Row& row) {
    sim::MeasuredRun& run = start(row, std::filesystem::path(row.place().source).filename());
    run.family = row.text_or("family", row.text_or("model", ""));
    run.trusts_ttft = row.text_or("flags", "").find("prefix-cache-on") == std::string::npos;
    for (std::size_t i = 0; i < sim::run_figures.size(); ++i)
      run.measured.at(i) = figure(row, sim::run_figures.at(i));
    try {
      finish(run, scenario_of_row(row, *context_.inputs),
             own_ && same_name(row["gpu"].text(), own_->gpu.name));
    } catch (const InputError& error) {
      run.fault = error.place() == nullptr ? InputError(row.place(), error.what()) : error;
      return;
    }
    run.setup = run.family + " " + layout_of(run.deployment);
  }

  void finish(sim::MeasuredRun& run, Node document, bool is_on_own) {
    if (own_ && is_on_own) document.child("cluster", {}).child("topology", {}) = own_name_;
    assign(document, context_.settings);
    Warnings warnings;
    run.deployment = read_deployment(source_, document, warnings);
    for (sim::Pool& pool : run.deployment.pools) {
      if (own_) apply(own_->calibration, pool.stage.cluster.topology);
    }
    warnings_.insert(warnings.begin(), warnings.end());
  }

  const RunContext& context_;
  std::set<std::string>& warnings_;
  ScenarioSource source_ = context_.scenario;
  Node own_name_{{"--topology"}, "", context_.topology};
  std::optional<sim::Topology> own_;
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
