#include "sim/planning/metric.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace tokenyard::sim {
namespace {

/// What the draws and the search's steps alone can make.
constexpr double least_error_of_a_ratio = 0.02;

std::string degrees_text(const Scenario& own) {
  return fmt::format("{} {} {} {} {} {} {};", own.cluster.topology.gpu.name, own.cluster.ranks(),
                     own.parallel.tensor, own.expert_group_size(), own.parallel.pipeline,
                     own.exchange.protocol, own.step.value_or(Step{}).micro_batches);
}

std::shared_ptr<const ErrorSources> halves(const Scenario& own, std::string_view software,
                                           const std::string& layout, double time, double error) {
  const std::string system =
      fmt::format("{} {} {} {}", own.model.name, own.model.expert_format.name,
                  own.cluster.topology.gpu.name, software);
  const double half = std::pow(1 + error, std::sqrt(0.5)) - 1;
  return std::make_shared<const ErrorSources>(
      ErrorSources{{system, time, 1, half}, {system + layout, time, 1, half}});
}

}  // namespace

std::shared_ptr<const ErrorSources> sources_of(const Deployment& deployment, double time,
                                               double error) {
  std::string layout = fmt::format(" {} ", deployment.speculation.draft_tokens);
  for (const Pool& pool : deployment.pools)
    layout += fmt::format("{} {} {}", deployment.is_disaggregated() ? pool.workers : 1,
                          pool.pipeline, degrees_text(pool.stage));
  return halves(deployment.any_stage(), name_of(deployment.engine()), layout, time, error);
}

std::shared_ptr<const ErrorSources> sources_of_training(const Scenario& scenario, double time,
                                                        double error) {
  const Training& training = scenario.training();
  const std::string layout =
      fmt::format(" {} {} {} {} {} {}", degrees_text(scenario), scenario.parallel.virtual_stages,
                  scenario.parallel.context, scenario.workload.tokens_per_rank,
                  training.recompute.size(), training.overlap_exchange);
  return halves(scenario, training.framework.name, layout, time, error);
}

/// A shared source counts as far as it weighs otherwise on the two sides, or its time has changed.
Metric ratio_of(const Metric& a, const Metric& b) {
  Metric ratio{b.value / a.value, std::max(a.error, b.error)};
  if (!a.sources || !b.sources || ratio.error == 0) return ratio;
  Named<std::array<ErrorSource, 2>> pairs;
  for (const ErrorSource& own : *a.sources) pairs[own.name][0] = own;
  for (const ErrorSource& own : *b.sources) pairs[own.name][1] = own;
  double squares = least_error_of_a_ratio * least_error_of_a_ratio;
  for (const auto& entry : pairs) {
    const auto& [x, y] = entry.second;
    const double change =
        x.time > 0 && y.time > 0 ? std::min(std::abs(std::log(y.time / x.time)), 1.0) : 0;
    const double weight = std::abs(y.share - x.share) + std::min(x.share, y.share) * change;
    squares += std::pow(weight * std::log1p(std::max(x.error, y.error)), 2);
  }
  ratio.error = std::expm1(std::sqrt(squares));
  return ratio;
}

bool is_tie(const Metric& a, const Metric& b) {
  const double less = std::min(std::abs(a.value), std::abs(b.value));
  return std::abs(a.value - b.value) <= less * ratio_of(a, b).error;
}

}  // namespace tokenyard::sim
