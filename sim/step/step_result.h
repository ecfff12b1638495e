// A step's time, and where it goes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/confidence.h"

namespace tokenyard::sim {

/// One kind of work, summed over layers, micro-batches and passes, as if nothing overlapped.
struct StepPart {
  std::string_view name;
  TimeSum sum = {};
  std::string_view basis = {};  ///< "given", or that of its confidence.
  std::string bottleneck = {};  ///< Of its longest call.
  Seconds longest_call = {};
};

using StepParts = std::vector<StepPart>;

/// Adds so many calls to the part of that name.
void add(StepParts& parts, std::string_view name, Seconds time, const Confidence& confidence,
         const std::string& bottleneck, double calls);
Seconds sum_of(const StepParts& parts);

/// Of the median draw, but for what is named worst.
struct StepResult {
  StepParts parts;
  Seconds overlap =
      {};  ///< What running parts at once saves. The SMs that it costs can outweigh that.
  Seconds time = {};
  Seconds worst_time = {};
  Index chunks = 1;  ///< The iterations that these times are of: all of one prompt's.

  Confidence confidence = {};
  std::string bottleneck = {};
  double tokens_per_gpu = 0;
  /// The busiest rank's load over the mean: on average over the layers, and at its worst.
  double mean_imbalance = 0;
  double worst_imbalance = 0;

  double tokens_per_second_per_gpu(Seconds step) const { return tokens_per_gpu / step.value; }
  double cost_per_million_tokens(Seconds step, double price_per_gpu_hour) const {
    return price_per_gpu_hour / 3600 / tokens_per_second_per_gpu(step) * 1e6;
  }
};

/// Sets the overlap and the bottleneck, from the parts and the time.
void conclude(StepResult& result);

}  // namespace tokenyard::sim
