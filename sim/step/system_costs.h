// What a whole system adds to its operators' times in benchmarks. These few constants are fitted to
// end-to-end runs, so they come in last, and can be changed without timing an operator again.
#pragma once

#include <array>
#include <numeric>

#include "sim/config/topology.h"
#include "sim/engine/timeline.h"
#include "sim/step/streams.h"

namespace tokenyard::sim {

enum class OpKind : std::uint8_t { dense, attention, experts, collective, exchange };
/// In the order of OpKind.
inline constexpr std::array<std::string_view, 5> op_kinds = {"dense", "attention", "experts",
                                                             "collective", "exchange"};

/// Of an operator or a chain of them, as benchmarks would measure it.
struct OpCost {
  std::array<Seconds, op_kinds.size()> time = {};
  /// The part of each that the tensor cores would take at their peak.
  std::array<Seconds, op_kinds.size()> arithmetic = {};
  Seconds given = {};  ///< By the user, so nothing changes it.
  Seconds busy = {};
  double launches = 0;

  OpCost() = default;
  OpCost(OpKind kind, const Timeline& timeline);

  bool operator==(const OpCost&) const = default;
  Seconds total() const { return std::accumulate(time.begin(), time.end(), given); }
  OpCost& add(const OpCost& other, double times = 1) {
    for (std::size_t kind = 0; kind < op_kinds.size(); ++kind) {
      time[kind] += other.time[kind] * times;
      arithmetic[kind] += other.arithmetic[kind] * times;
    }
    given += other.given * times;
    busy += other.busy * times;
    launches += other.launches * times;
    return *this;
  }
};

/// The value of `kernels.host.NAME` or `kernels.server.NAME` for that engine.
double system_constant(const Topology& topology, Engine engine, std::string_view name);

/// What a calibration's evidence from runs of whole servers is called.
inline constexpr std::string_view serving_subject = "serving";
std::string engine_subject(std::string_view subject, Engine engine, const Gpu& gpu);

class SystemCosts {
 public:
  SystemCosts(const Topology& topology, Engine engine);

  Seconds time_of(const OpCost& cost, std::size_t kind) const {
    return (cost.time[kind] + cost.arithmetic[kind] * (arithmetic_factor_ - 1)) * factors_[kind];
  }
  Span span_of(const OpCost& cost) const;
  StreamRules rules(bool in_graph) const { return in_graph ? in_graph_ : eager_; }

 private:
  std::array<double, op_kinds.size()> factors_ = {};
  double arithmetic_factor_;
  StreamRules in_graph_;
  StreamRules eager_;
};

}  // namespace tokenyard::sim
