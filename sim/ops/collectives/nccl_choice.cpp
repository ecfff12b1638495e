// The figures are from NVIDIA/nccl@5067397c: src/graph/tuning.cc, topo.h and src/transport/nvls.cc.
// They are those of the generation's usual system, so no bandwidth of a topology moves a switch.
#include "sim/ops/collectives/nccl_choice.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/ops/collectives/patterns.h"

namespace tokenyard::sim::nccl {
namespace {

using enum Method::Algorithm;
using enum Method::Protocol;

constexpr std::array<Method, 7> all_methods = {{{"ring-ll", ring, ll},
                                                {"ring-ll128", ring, ll128},
                                                {"ring-simple", ring, simple},
                                                {"tree-ll", tree, ll},
                                                {"tree-ll128", tree, ll128},
                                                {"tree-simple", tree, simple},
                                                {"nvls", nvls, simple}}};

/// In microseconds.
struct Delays {
  double base;
  double nvlink_hop;
  double network_hop;
};

// In the order of `all_methods`.
constexpr std::array<Delays, 7> all_delays = {{{6.6, 0.6, 2.7},
                                               {14, 1.9, 4},
                                               {8.4, 3.4, 14},
                                               {6.8, 0.6, 5},
                                               {14, 1.25, 8.5},
                                               {8.4, 4, 14},
                                               {0, 25, 20.9}}};

/// A line: microseconds, and so many more for each byte.
struct Estimate {
  Method method;
  double latency;
  double per_byte;
};

Estimate estimate(const Method& method, const Delays& delays, Collective::Kind kind,
                  const Cluster& cluster) {
  const Assumptions gpu = assumptions_for(cluster.topology.gpu.generation);
  const Domains domains(cluster);
  const double size = real(domains.size);
  const double levels = std::floor(std::log2(real(domains.count())));
  const bool is_one = domains.count() == 1;
  const double nics = size * gpu.nic;
  // Across nodes this goes by the CPU; these are for Intel and Arm.
  const double ll_most = is_one ? gpu.ll_most : domains.count() == 2 ? 39 : 20.4;
  double bus = is_one ? gpu.nvlink : std::min(gpu.nvlink, nics);
  const auto line = [&](double latency, double rate) {
    return Estimate{method, delays.base + latency, 1e-3 / rate};
  };

  if (method.algorithm == nvls) {
    const double others = (size - 1) / size;
    const double rate = gpu.nvlink * gpu.nvls_efficiency * others *
                        (kind == Collective::Kind::all_reduce ? 1 : others);
    if (is_one) return line(delays.nvlink_hop, rate);
    return line(delays.nvlink_hop + 2 * levels * delays.network_hop,
                std::min(rate, domains.count() == 2 ? nics : nics / 2));
  }
  if (method.algorithm == tree) {
    bus *= 0.92;
    if (method.protocol == ll) bus = std::min(bus / 3.8, ll_most);
    if (method.protocol == ll128) bus *= is_one ? 7.0 / 9 : 120.0 / 128;
    return line(2 * ((size - 1) * delays.nvlink_hop + levels * delays.network_hop), bus / 2);
  }
  if (method.protocol == ll) bus = std::min(bus / 2, ll_most);
  if (method.protocol == ll128) bus = std::min(bus * 0.92, gpu.channels * gpu.ll128_per_channel);
  const double steps = real(ring_steps(kind, domains.ranks));
  const double across = real(ring_steps(kind, domains.count()));
  const double hop = is_one ? delays.nvlink_hop : std::max(delays.nvlink_hop, 1.0);
  Estimate rings =
      line((steps - across) * hop + across * delays.network_hop, bus * real(domains.ranks) / steps);
  if (method.protocol == simple && !is_one && kind == Collective::Kind::all_reduce && size >= 4)
    rings.latency *= 1.4;
  return rings;
}

bool is_available(const Method& method, Collective::Kind kind, const Cluster& cluster) {
  const bool reduces_all = kind == Collective::Kind::all_reduce;
  if (method.algorithm != nvls) return method.algorithm == ring || reduces_all;
  return has_nvls(cluster) && cluster.nvlink_domain_size() > 2 &&
         (reduces_all || !cluster.needs_network());
}

/// Whether the line is the lowest of all at some size from `size` up.
bool is_ever_lowest(const Estimate& line, const std::vector<Estimate>& all, Bytes size) {
  double from = size.value;
  double to = std::numeric_limits<double>::infinity();
  for (const Estimate& other : all) {
    const double head_start = other.latency - line.latency;
    const double loss = line.per_byte - other.per_byte;
    if (loss > 0) to = std::min(to, head_start / loss);
    if (loss < 0) from = std::max(from, head_start / loss);
    if (loss == 0 && head_start < 0) return false;
  }
  return from <= to;
}

}  // namespace

Assumptions assumptions_for(Gpu::Generation generation) {
  if (generation == Gpu::Generation::ampere) return {12 * 20, 24, 87.7, 20, 0, 24, 0};
  if (generation == Gpu::Generation::blackwell) return {18 * 40.1, 48, 282, 40, 0.74, 32, 32};
  return {18 * 20.6, 48, 141, 36.7, 0.85, 24, 16};
}

Index ring_steps(Collective::Kind kind, Index ranks) {
  return (kind == Collective::Kind::all_reduce ? 2 : 1) * (ranks - 1);
}

std::vector<Method> methods_for(const Collective& collective, const Cluster& cluster) {
  std::vector<Method> methods;
  std::vector<Estimate> lines;
  for (std::size_t i = 0; i < all_methods.size(); ++i) {
    if (!is_available(all_methods.at(i), collective.kind, cluster)) continue;
    methods.push_back(all_methods.at(i));
    lines.push_back(estimate(all_methods.at(i), all_delays.at(i), collective.kind, cluster));
  }
  if (collective.algorithm != "auto") {
    return {find_named(methods, collective.algorithm, "NCCL algorithm for this call")};
  }
  methods.clear();
  for (const Estimate& line : lines) {
    if (is_ever_lowest(line, lines, collective.size)) methods.push_back(line.method);
  }
  return methods;
}

}  // namespace tokenyard::sim::nccl
