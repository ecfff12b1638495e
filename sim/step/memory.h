// What the fullest GPU holds during a step.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/routing/traffic_cache.h"

namespace tokenyard::sim {

// Of each weight in training: an FP32 gradient; and Adam's FP32 copy and two moments.
constexpr Bytes gradient_size{4};
constexpr Bytes optimizer_size{12};

/// How many one GPU has.
struct Weights {
  double experts = 0;
  double replicas = 0;
  double others = 0;       ///< In the model's own format.
  double unquantised = 0;  ///< The embedding, the head and the gates.
};

Weights weights_of(const Scenario& scenario);

/// Of the fullest group, as attention sees them.
double tp_group_tokens(const Scenario& scenario);

/// That training can take without splitting it over GPUs.
Index longest_sequence(const Scenario& scenario);

/// Of so many tokens, those that go through the output head.
double logit_rows(const Step& step, double tokens);

struct Memory {
  struct Part {
    std::string_view name;
    Bytes size;
  };
  std::vector<Part> parts;
  std::optional<Bytes> capacity;
  std::vector<std::string> left_out = {};

  Bytes total() const;
  bool overflows() const { return capacity && total() > *capacity; }
};

/// The rows that the fullest GPU gets in a layer of the first draw, over the most that a GPU sends.
double peak_rank_load(const Scenario& scenario, const TrafficCache& draws);

/// `load` is as from `peak_rank_load`.
Memory memory_of(const Scenario& scenario, const Step& step, double load);

}  // namespace tokenyard::sim
