#include "sim/step/system_costs.h"

#include <fmt/format.h>

#include <stdexcept>

namespace tokenyard::sim {

OpCost::OpCost(OpKind kind, const Timeline& timeline) {
  time.at(static_cast<std::size_t>(kind)) = timeline.duration;
  arithmetic.at(static_cast<std::size_t>(kind)) = timeline.arithmetic;
}

double system_constant(const Topology& topology, Engine engine, std::string_view name) {
  const auto id = find_cost(topology.constants, for_engine({"host", "server"}, engine), name);
  if (!id) throw std::logic_error(fmt::format("defaults.yaml lacks {}", name));
  return topology.constants[*id].value;
}

std::string engine_subject(std::string_view subject, Engine engine, const Gpu& gpu) {
  return fmt::format("{} with {} on {}", subject, name_of(engine), name_of(gpu.generation));
}

SystemCosts::SystemCosts(const Topology& topology, Engine engine)
    : arithmetic_factor_(system_constant(topology, engine, "arithmetic_factor")) {
  const auto value = [&](std::string_view name) { return system_constant(topology, engine, name); };
  const double kernels = value("kernel_factor");
  factors_ = {kernels, kernels, kernels, value("collective_factor"),
              topology.gpu.is_amd() ? value("mori_factor") : kernels};
  in_graph_ = {.gap = {value("graph_gap")}};
  eager_ = {.launch = {value("per_launch")}, .gap = {value("launch_gap")}};
}

Span SystemCosts::span_of(const OpCost& cost) const {
  Span span{cost.given, {}, cost.launches};
  Seconds before = cost.given;
  for (std::size_t kind = 0; kind < op_kinds.size(); ++kind) {
    before += cost.time[kind];
    span.time += time_of(cost, kind);
  }
  if (before > Seconds{}) span.busy = cost.busy * (span.time / before);
  return span;
}

}  // namespace tokenyard::sim
