// Measured runs of whole deployments, and their predictions by the loop that `simulate` runs.
#pragma once

#include "sim/calibration/systems.h"
#include "sim/serving/summary.h"

namespace tokenyard::sim {

/// The columns of a table of runs, in the order of RunFigures.
inline constexpr std::array<std::string_view, 5> run_figures = {
    "output_tps_per_gpu", "ttft_mean_ms", "ttft_median_ms", "tpot_mean_ms", "tpot_median_ms"};

struct RunFigures : std::array<std::optional<double>, run_figures.size()> {
  enum Figure : std::uint8_t { throughput, ttft_mean, ttft_median, tpot_mean, tpot_median };
};

struct MeasuredRun {
  std::string id;
  std::string source;  ///< As a calibration lists it.
  std::string family;  ///< Of models with one shape.
  /// The same for runs that differ only in their load.
  std::string setup;
  Deployment deployment = {};
  RunFigures measured = {};
  bool trusts_ttft = true;  ///< Not if prompts may have hit the prefix cache unseen.

  /// Why it could not be read as a deployment, if so.
  std::optional<InputError> fault = {};
  Location place = {};

  bool is_measured() const { return measured != RunFigures{}; }
  const Topology& topology() const { return deployment.any_stage().cluster.topology; }
};

struct RunOutcome {
  Index row = 0;
  RunFigures figures = {};     ///< All unset if it could not be predicted.
  Confidence confidence = {};  ///< Of TPOT and throughput.
  std::string_view left_out_by = {};
};

/// The experts' type, the engine, and each pool's GPU and DP x TP x EP.
std::string layout_of(const Deployment& deployment);

/// Its subjects are the model in that layout, then the engine on that generation, then all. TTFT
/// has its own.
Features features_of(const Deployment& deployment, RunFigures::Figure figure);

Confidence confidence_in(const Deployment& deployment, RunFigures::Figure figure,
                         const Calibration& calibration);

RunFigures predicted_figures(Server& server);

/// Predicted over measured. Where that latency's mean or median is missing, the other stands in.
std::optional<double> ratio_to_measured(const MeasuredRun& run, const RunFigures& predicted,
                                        RunFigures::Figure figure);

/// Each under its own topology's constants. `failures` is as RunServers has it.
std::vector<RunOutcome> predict(const std::vector<MeasuredRun>& runs,
                                std::vector<std::optional<InputError>>& failures);

/// Starts the servers of many runs, which share their operators' times where they can.
class RunServers {
 public:
  /// `runs` must outlive this. Those with a fault are passed over.
  explicit RunServers(const std::vector<MeasuredRun>& runs);

  /// On all cores. Unless it is to be called `again`, those times are not kept.
  void for_each(bool again, const std::function<void(Index row, Server& server)>& visit);

  /// By run: why it could not be started or visited, if so.
  std::vector<std::optional<InputError>> failures;

 private:
  const std::vector<MeasuredRun>& runs_;
  std::vector<std::vector<Index>> groups_;
  std::deque<StepCosts> steps_;
};

}  // namespace tokenyard::sim
