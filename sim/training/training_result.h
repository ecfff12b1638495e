// What a training step's report says beyond any other step's.
#pragma once

#include "sim/training/update.h"

namespace tokenyard::sim {

struct TrainingResult {
  /// What the step would save if that were free: each kind of communication, and the host.
  std::vector<std::pair<std::string_view, Seconds>> exposed;
  /// The share of the step in which a GPU waits for other stages, were sending to them free.
  double bubble = 0;
  double flops_per_token = 0;
  FlopsPerSecond peak = {};  ///< Of the type in which the experts multiply.
  // Of the whole run, if its tokens and the price are given.
  std::optional<double> days = {};
  std::optional<double> total_cost = {};
  std::vector<Slot> slots = {};
  UpdateTimes times = {};

  FlopsPerSecond flops(const StepResult& step) const {
    return {flops_per_token * step.tokens_per_second_per_gpu(step.time)};
  }
  double mfu(const StepResult& step) const { return flops(step) / peak; }
};

std::pair<StepResult, TrainingResult> train(const Scenario& scenario,
                                            const ClusterModel& cluster_model,
                                            const StepLayers& layers);

/// Of one update, for each GPU.
double trained_tokens_per_gpu(const Scenario& scenario);
/// In sequences.
double global_batch_of(const Scenario& scenario);

/// What a calibration's evidence from runs of training is called.
inline constexpr std::string_view training_subject = "training";

Features training_features(const Scenario& scenario);

}  // namespace tokenyard::sim
