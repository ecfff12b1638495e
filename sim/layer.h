// The routed experts of one MoE layer: dispatch, experts, combine.
#pragma once

#include <string>
#include <vector>

#include "sim/calibration/calibration.h"
#include "sim/engine/timeline.h"
#include "sim/protocols/protocol.h"
#include "sim/scenario.h"

namespace tokenyard {

/// Each as if it ran alone.
struct Phase {
  Timeline timeline;
  std::string bottleneck;  ///< "NIC of rank 17, receiving, 94% busy"
  ByKind<Bytes> link_bytes = {};
  Trust trust = {};
  /// What it would take if the network took no time.
  Seconds without_network = {};
  /// The duration and that time, on each faster hardware of its site.
  std::vector<std::pair<Seconds, Seconds>> on_faster = {};
};

/// How far the most loaded of some ranks or experts is above their mean.
struct Imbalance {
  Index busiest = 0;
  double max_over_mean = 1;
};

struct LayerResult {
  Phase dispatch;
  Seconds prepare;  ///< The part of dispatch that exchanges counts and indices.
  Phase experts;
  Phase combine;
  Seconds overlap;             ///< What the protocol saves by running phases at once.
  std::optional<Phase> fused;  ///< If it does, the whole layer.
  Imbalance rank_imbalance;
  Imbalance expert_imbalance;  ///< Each copy of an expert counts on its own.
  Solver solver = Solver::bound;
  std::string expert_kernel;

  /// But for the overlap, each phase starts when the one before has ended on all ranks.
  Seconds time() const {
    return dispatch.timeline.duration + experts.timeline.duration + combine.timeline.duration -
           overlap;
  }
  Trust trust() const;
  /// The times alone, on that faster hardware of its site.
  LayerResult on_faster(std::size_t which) const;
};

/// The whole cluster, how its links are shared, and how fast it all is.
struct Site {
  struct Pace {
    Speeds speeds;
    Speeds without_network;
  };

  Fabric fabric;
  Solver solver;
  std::vector<Pace> paces;  ///< The cluster's own, and then any of faster hardware.
};

/// `arithmetic` is a key of `Gpu::peak_flops`.
Site::Pace pace_of(const Topology& topology, std::string_view arithmetic = "bf16");

/// `dispatch` is without `prepare` here, and `layer` is a fused protocol's all but `prepare`.
enum class Part : std::uint8_t { prepare, dispatch, experts, combine, layer, round_trip };

Speeds speeds_of(const Scenario& scenario);
/// The scenario's, or else the one that suits the fabric, which shares links up to `most_ranks`
/// only.
Solver solver_for(const Scenario& scenario, const Fabric& fabric,
                  Index most_ranks = max_ranks_for_stepped);
Schedule schedule_of(const Exchange& exchange, Part part);
Phase phase_of(Schedule schedule, const Site& site, const Constants& constants);

/// One call of a library, which every expert group of the site makes at once with the same tokens.
class Layer {
 public:
  /// `call` is from `one_call`. Both must outlive this.
  Layer(const Scenario& call, const Site& site);

  LayerResult simulate(const Traffic& traffic) const;
  /// Of all groups.
  Schedule schedule(const Traffic& traffic, Part part) const;

 private:
  const Scenario& call_;
  const Site& site_;
  Protocol protocol_;
  Fabric own_;  ///< Of one group.
  Trust dispatch_trust_;
  Trust experts_trust_;
  Trust combine_trust_;
};

}  // namespace tokenyard
