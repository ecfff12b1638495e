// A predicted figure, and how far the ratio of two can be trusted.
#pragma once

#include <memory>

#include "sim/config/deployment.h"

namespace tokenyard::sim {

/// One cause of a prediction's error. Predictions that have one of the same name err alike in it.
struct ErrorSource {
  std::string name;
  double time = 0;   ///< That it bears on, in any unit,
  double share = 0;  ///< and as a share of the whole.
  double error = 0;
};
using ErrorSources = std::vector<ErrorSource>;

struct Metric {
  double value = 0;
  double error = 0;  ///< It may be off by a factor of 1 + this, either way. 0 for what is counted.
  std::shared_ptr<const ErrorSources> sources = {};
};

/// By the names that users write, which are also their places in the JSON: "step.time_us".
using Metrics = Named<Metric>;

/// Of a whole run that takes `time`: half is the software's on that GPU, and half the layout's.
std::shared_ptr<const ErrorSources> sources_of(const Deployment& deployment, double time,
                                               double error);
std::shared_ptr<const ErrorSources> sources_of_training(const Scenario& scenario, double time,
                                                        double error);

/// `b` over `a`, with the errors that they do not share. Without sources, it has the larger one.
Metric ratio_of(const Metric& a, const Metric& b);

/// Whether the range of their ratio holds 1.
bool is_tie(const Metric& a, const Metric& b);

}  // namespace tokenyard::sim
