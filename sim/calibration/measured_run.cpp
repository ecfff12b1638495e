#include "sim/calibration/measured_run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/parallel.h"
#include "sim/ops/exchange/engine_defaults.h"
#include "sim/serving/load_run.h"

namespace tokenyard::sim {

std::string layout_of(const Deployment& deployment) {
  std::string text = fmt::format("{} {}", deployment.any_stage().model.expert_format.name,
                                 name_of(deployment.engine()));
  for (const Pool& pool : deployment.pools) {
    text += fmt::format(" {} {}x{}x{}", pool.stage.cluster.topology.gpu.name, pool.data_ranks(),
                        pool.stage.parallel.tensor, pool.stage.expert_group_size());
  }
  return text;
}

Features features_of(const Deployment& deployment, RunFigures::Figure figure) {
  const Scenario& stage = deployment.any_stage();
  const Gpu& gpu = stage.cluster.topology.gpu;
  const Load& load = deployment.requests;
  const bool is_ttft = figure == RunFigures::ttft_mean || figure == RunFigures::ttft_median;
  // In lower case, as a file's keys are read.
  const std::string all = fmt::format("{}{}", serving_subject, is_ttft ? " ttft" : "");
  Features features{
      {lower_case(fmt::format("{} of {} {}", all, stage.model.name, layout_of(deployment))),
       engine_subject(all, deployment.engine(), gpu), all},
      {{"pipeline stages",
        real(std::max(deployment.pools.front().pipeline, deployment.pools.back().pipeline))},
       {"ranks in a worker", real(std::max(deployment.pools.front().worker_gpus(),
                                           deployment.pools.back().worker_gpus()))}},
      {{"generation", std::string(name_of(gpu.generation))},
       {"engine", std::string(name_of(deployment.engine()))},
       {"workers", std::string(deployment.mode())},
       {"arrivals", load.concurrency ? "closed-loop"
                    : load.trace     ? "trace"
                    : load.rate      ? "poisson"
                                     : "burst"}}};
  std::set<std::string> gpus;
  std::set<std::string_view> attention;
  for (const Pool& pool : deployment.pools) gpus.insert(pool.stage.cluster.topology.gpu.name);
  for (const Attention& kind : stage.model.attention)
    attention.insert(
        kind.index_top_k > 0 && kind.kind == Attention::Kind::mla ? "sparse" : name_of(kind.kind));
  features.categorical["gpu"] = fmt::to_string(fmt::join(gpus, "+"));
  features.categorical["attention"] = fmt::to_string(fmt::join(attention, "+"));
  features.categorical["exchange"] = exchange_name(deployment.pools.back().stage);
  const Topology& topology = stage.cluster.topology;
  const bool stays_on_a_node = topology.nvlink &&
                               deployment.pools.back().stage.cluster.nodes == 1 &&
                               !deployment.is_disaggregated();
  if (topology.nic && !stays_on_a_node) features.categorical["network"] = topology.nic->kind;
  if (!load.trace) features.numeric["input tokens"] = std::round(load.input_tokens);
  return features;
}

Confidence confidence_in(const Deployment& deployment, RunFigures::Figure figure,
                         const Calibration& calibration) {
  const Features features = features_of(deployment, figure);
  Confidence confidence = confidence_in(features, calibration);
  // An engine's runs on one generation may all be much alike.
  if (confidence.basis != Confidence::Provenance::measured &&
      !calibration.coverage.contains(features.subjects[0]))
    confidence.error = std::max(
        confidence.error, confidence_in(Features{{features.subjects.back()}}, calibration).error);
  return confidence;
}

RunFigures predicted_figures(Server& server) {
  const Deployment& deployment = server.deployment();
  const RunSummary summary = run_load(server).summary;
  RunFigures figures{{summary.output_tokens_per_second / real(deployment.gpus()),
                      summary.ttft.mean.value * 1e3, summary.ttft.p50.value * 1e3}};
  if (summary.tpot) {
    figures[RunFigures::tpot_mean] = summary.tpot->mean.value * 1e3;
    figures[RunFigures::tpot_median] = summary.tpot->p50.value * 1e3;
  }
  return figures;
}

std::optional<double> ratio_to_measured(const MeasuredRun& run, const RunFigures& predicted,
                                        RunFigures::Figure figure) {
  using enum RunFigures::Figure;
  if ((figure == ttft_mean || figure == ttft_median) && !run.trusts_ttft) return std::nullopt;
  constexpr std::array twins = {throughput, ttft_median, ttft_mean, tpot_median, tpot_mean};
  for (const RunFigures::Figure own : {figure, twins.at(figure)}) {
    if (run.measured[own] && predicted[own])
      return predicted[own].value_or(0) / run.measured[own].value_or(0);
  }
  return std::nullopt;
}

std::vector<RunOutcome> predict(const std::vector<MeasuredRun>& runs,
                                std::vector<std::optional<InputError>>& failures) {
  std::vector<RunOutcome> outcomes(runs.size());
  for (Index row = 0; row < std::ssize(runs); ++row) outcomes[row].row = row;
  RunServers servers(runs);
  servers.for_each(false, [&](Index row, Server& server) {
    outcomes[row] = {row, predicted_figures(server),
                     confidence_in(runs[row].deployment, RunFigures::tpot_mean,
                                   *runs[row].topology().calibration)};
  });
  failures = servers.failures;
  return outcomes;
}

RunServers::RunServers(const std::vector<MeasuredRun>& runs) : failures(runs.size()), runs_(runs) {
  Named<std::vector<Index>> groups;
  for (Index row = 0; row < std::ssize(runs); ++row) {
    const Deployment& deployment = runs[row].deployment;
    failures[row] = runs[row].fault;
    if (runs[row].fault) continue;
    groups[fmt::format("{} {} {}", deployment.any_stage().model.name, runs[row].topology().name,
                       name_of(deployment.engine()))]
        .push_back(row);
  }
  for (auto& group : groups) groups_.push_back(std::move(group.second));
  steps_.resize(groups_.size());
}

void RunServers::for_each(bool again, const std::function<void(Index row, Server& server)>& visit) {
  for_each_index(std::ssize(groups_), [&](Index group) {
    for (const Index row : groups_[group]) {
      try {
        Server server(runs_[row].deployment, steps_[group]);
        visit(row, server);
      } catch (const InputError& error) {
        failures[row] = InputError(runs_[row].place, error.what());
      }
    }
    if (!again) steps_[group] = {};
  });
}

}  // namespace tokenyard::sim
