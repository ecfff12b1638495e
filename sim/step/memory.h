// What the fullest GPU holds during a step of serving.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/ops/attention.h"
#include "sim/routing/traffic_cache.h"

namespace tokenyard::sim {

/// How many one GPU has, and their size with their scales.
struct Weights {
  double experts = 0;
  double replicas = 0;
  double others = 0;
  Bytes expert_size = {};
  Bytes replica_size = {};
  Bytes other_size = {};
};

Weights weights_of(const Scenario& scenario, const Step& step);

/// What one GPU keeps of a sequence.
struct KvCache {
  std::vector<std::pair<AttentionOp, double>> layers;  ///< Each kind, with its count.

  Bytes size(double tokens) const;
};

KvCache kv_cache_of(const Scenario& scenario, const Step& step);

struct Memory {
  struct Part {
    std::string_view name;
    Bytes size;
  };
  std::vector<Part> parts;
  std::optional<Bytes> capacity;
  std::vector<std::string> left_out = {};
  std::vector<Bytes> by_stage = {};  ///< In training, the total of each.

  Bytes total() const;
  bool overflows() const { return capacity && total() > *capacity; }
};

/// Those parts, and the ones that every step has.
Memory with_buffers(std::vector<Memory::Part> parts, Bytes activations, const Scenario& scenario,
                    const Step& step);

/// The rows that the fullest GPU gets in a layer of the first draw, over the most that a GPU sends.
double peak_rank_load(const TrafficCache& draws);

/// `load` is as from `peak_rank_load`.
Memory memory_of(const Scenario& scenario, const Step& step, double load);

}  // namespace tokenyard::sim
