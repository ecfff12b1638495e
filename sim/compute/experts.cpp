#include "sim/compute/experts.h"

#include <fmt/format.h>

#include <algorithm>

namespace tokenyard {
namespace {

RowFormat operand_format(const Scenario& scenario) {
  return operand_format(scenario.cluster.topology.gpu, scenario.model.expert_format);
}

/// Backward, each product has one for its input's gradient and one for its weights'.
double products_per_matrix(const Scenario& scenario) { return scenario.backward ? 2 : 1; }

}  // namespace

Kernel Experts::costs() const {
  const std::string name(kernel.name);
  return {fmt::format("{}.{}", name, operand_format(scenario).arithmetic), name, "experts"};
}

Leg Experts::products(Products matrices) const {
  constexpr Index tile_columns = 128;
  const Model& model = scenario.model;
  const RowFormat operand = operand_format(scenario);
  const double times = products_per_matrix(scenario);
  const double sms = real(scenario.cluster.topology.gpu.sms);
  const std::vector<Index>& loads = traffic.expert_loads();

  Leg leg;
  leg.work.reserve(4 * loads.size());
  double streamed = 0;
  const auto add = [&](Index inputs, Index outputs) {
    Bytes weights = model.expert_format.weight_matrix(outputs, inputs);
    if (scenario.backward) weights += wide.weight_matrix(outputs, inputs);
    const Bytes per_row = (operand.row(inputs) + wide.row(outputs)) * times;
    // Each tile streams its columns of the weights and its rows through one SM.
    const Bytes columns = model.expert_format.weight_matrix(tile_columns, inputs);
    std::vector<Bytes> per_column_of_tiles(traffic.ranks());
    for (Index expert = 0; expert < scenario.expert_copies(); ++expert) {
      const Index rows = loads[expert];
      if (rows == 0) continue;
      const Index rank = traffic.placement().rank_of[expert];
      const Index padded = round_up(rows, tiles.step);
      leg.work.push_back({rank, ResourceKind::hbm, (weights + per_row * real(rows)).value});
      leg.work.push_back(
          {rank, ResourceKind::arithmetic, 2 * real(inputs * outputs) * real(padded) * times});
      per_column_of_tiles[rank] +=
          columns * real(divide_up(rows, tiles.rows)) + operand.row(inputs) * real(padded);
    }
    const Bytes all =
        std::ranges::max(per_column_of_tiles) * real(divide_up(outputs, tile_columns));
    streamed += std::max(all / sms, columns).value * times;
  };
  if (matrices != Products::second) add(model.hidden, model.first_width());
  if (matrices != Products::first) add(model.expert_intermediate, model.hidden);
  leg.chains = {{"SMs loading tiles", {{"sm_load", streamed}}}};
  return leg;
}

Stage Experts::passes() const {
  const Model& model = scenario.model;
  const RowFormat operand = operand_format(scenario);
  const Bytes in_and_out = operand.row(model.hidden) + wide.row(model.hidden);
  const Bytes activation = wide.row(model.first_width()) + operand.row(model.expert_intermediate);
  const Bytes per_row =
      activation * products_per_matrix(scenario) + in_and_out * (kernel.permutes ? 1 : 0);
  // Every token that it is handed gets an output, and is quantised first if the products need that.
  const Bytes per_token = wide.row(model.hidden) + in_and_out * (operand.scale_bytes > 0 ? 1 : 0);
  const std::vector<Index> rows = traffic.rank_loads();
  std::vector<Index> tokens(traffic.ranks(), traffic.ranks() * scenario.tokens_per_rank);
  if (!sees_all_tokens) tokens = traffic.rank_tokens();
  if (!kernel.permutes) std::ranges::fill(tokens, 0);

  Leg leg;
  for (Index rank = 0; rank < traffic.ranks(); ++rank) {
    leg.work.push_back({rank, ResourceKind::hbm,
                        (per_row * real(rows[rank]) + per_token * real(tokens[rank])).value});
  }
  const double sms = real(scenario.cluster.topology.gpu.sms);
  Kernel owners = costs();
  owners.insert(owners.begin(), fmt::format("{}.passes", kernel.name));
  return with_leg({"permute and activate",
                   owners,
                   {{"per_call", products_per_matrix(scenario)},
                    {"per_expert", real(scenario.most_local_experts())},
                    {"per_row", kernel.permutes ? real(std::ranges::max(rows)) / sms : 0},
                    {"per_token", real(std::ranges::max(tokens)) / sms}}},
                  std::move(leg));
}

Schedule Experts::schedule() const {
  return in_sequence(passes(), with_leg({"multiply", costs()}, products(Products::both)));
}

std::string_view arithmetic_for(const Gpu& gpu, const RowFormat& weights) {
  if (gpu.peak_flops.contains(weights.arithmetic)) return weights.arithmetic;
  return weights.arithmetic == "fp4" && gpu.peak_flops.contains("fp8") ? "fp8" : "bf16";
}

RowFormat operand_format(const Gpu& gpu, const RowFormat& weights) {
  const std::string_view arithmetic = arithmetic_for(gpu, weights);
  return find_named(row_formats, arithmetic == "fp4" ? "nvfp4" : arithmetic, "dtype");
}

}  // namespace tokenyard
