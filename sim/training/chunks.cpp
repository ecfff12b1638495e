#include "sim/training/chunks.h"

#include <algorithm>

#include "sim/step/degrees.h"
#include "sim/step/layout.h"

namespace tokenyard::sim {
namespace {

/// Of one token.
double multiplications_in(const AttentionOp& op, double length) {
  using enum AttentionOp::Kind;
  if (op.kind == top_k) return 0;
  if (op.kind == linear) return 4 * real(op.heads * op.qk_dim * op.v_dim);
  const double keys = length / real(op.compression);
  const double seen =
      op.kind == sliding || op.kind == sparse ? std::min(real(op.window), keys) : keys;
  return real(op.heads * (op.qk_dim + op.v_dim)) * (seen - seen * seen / (2 * keys));
}

}  // namespace

std::vector<std::string> layout_of(const Scenario& scenario) {
  if (!scenario.parallel.layout.empty()) return scenario.parallel.layout;
  const Index layers = layer_count(scenario.model);
  const Index chunks = scenario.parallel.chunks();
  std::vector<Index> counts(chunks, divide_up(layers, chunks));
  // The output head is about as much work as three layers. If two are missing, Megatron takes them
  // from both ends.
  Index missing = counts[0] * chunks - layers;
  const Index from_last = std::min({missing == 2 ? 1 : missing, counts[0], Index{3}});
  counts.back() -= from_last;
  missing -= from_last;
  for (Index chunk = 0; missing > 0; --missing, chunk = chunk == 0 ? chunks - 2 : chunk - 1)
    --counts[chunk];
  std::vector<std::string> layout;
  layout.reserve(counts.size());
  for (const Index count : counts) layout.emplace_back(count, 't');
  layout.front().insert(0, "E");
  layout.back() += std::string(scenario.training().mtp_layers, 'm') + "L";
  return layout;
}

Chunks chunks_of(const Scenario& scenario) {
  const std::vector<LayerKind> layers = layers_of(scenario.model);
  Chunks chunks;
  auto next = layers.begin();
  Index moe_layers = 0;
  for (const std::string& letters : layout_of(scenario)) {
    std::vector<PlacedUnit>& units = chunks.units.emplace_back();
    for (const char letter : letters) {
      const Unit unit = letter == 't' ? Unit{Unit::Kind::layer, *next++}
                        : letter == 'm'
                            ? Unit{Unit::Kind::mtp, layers.back()}
                            : Unit{letter == 'E' ? Unit::Kind::embedding : Unit::Kind::loss};
      const bool has_experts = unit.layer.mlp == Mlp::moe;
      if (has_experts && letter == 't') ++moe_layers;
      const std::size_t kind = std::ranges::find(chunks.kinds, unit) - chunks.kinds.begin();
      if (kind == chunks.kinds.size()) chunks.kinds.push_back(unit);
      units.push_back({kind, has_experts ? moe_layers - 1 : -1});
    }
  }
  return chunks;
}

std::vector<OpNode> real_operators_of(const Unit& unit, const Scenario& scenario, Step step) {
  step.attention.reset();
  return operators_of(unit, scenario, step);
}

std::array<WeightGroup, 2> weights_of(const Unit& unit, const Scenario& scenario,
                                      const Step& step) {
  const auto held_every = [&](Index stride) {
    return WeightGroup{0, {scenario.stage_ranks() / stride, stride}};
  };
  WeightGroup experts = held_every(scenario.moe_group_size());
  WeightGroup others = held_every(scenario.parallel.tensor);
  for (const Gemm& gemm : one_expert(scenario)) {
    if (unit.layer.mlp == Mlp::moe)
      experts.count += gemm.weights() * real(scenario.max_local_experts());
  }
  for (const OpNode& node : real_operators_of(unit, scenario, step)) {
    const auto* gemm = std::get_if<Gemm>(&node.op);
    if (gemm != nullptr && !node.shares_memory) others.count += gemm->weights();
  }
  return {experts, others};
}

bool gathers_each_layer(const Scenario& scenario) {
  return scenario.parallel.sharding == Parallelism::Sharding::fsdp &&
         scenario.parallel.pipeline == 1;
}

RankBatch training_batch(const Scenario& scenario, const Step& step) {
  const Batch batch = batch_of(scenario, step);
  const auto tokens = [](const std::vector<Sequences>& own) {
    return own.empty() ? 0 : own[0].tokens();
  };
  // However short its sequences, training has no kernels for decode.
  return micro_batch({.prefill = std::ranges::max(batch.by_data_rank, {}, tokens).at(0)},
                     step.micro_batches);
}

double flops_per_token(const Scenario& scenario, double filled_slots) {
  const double slots = real(scenario.model.top_k) * filled_slots *
                       std::min(scenario.training().capacity_factor.value_or(1), 1.0);
  Scenario whole = scenario;
  whole.parallel = {};
  const Step step = scenario.step.value_or(Step{});
  const Chunks chunks = chunks_of(scenario);
  std::vector<double> multiplications;
  for (const Unit& unit : chunks.kinds) {
    double& sum = multiplications.emplace_back();
    for (const OpNode& node : real_operators_of(unit, whole, step)) {
      const auto* gemm = std::get_if<Gemm>(&node.op);
      if (gemm != nullptr && node.over == Extent::tokens &&
          (node.part != "gate" || gemm->n != whole.model.experts))
        sum += gemm->weights();
      if (const auto* attention = std::get_if<AttentionOp>(&node.op))
        sum += multiplications_in(*attention, real(step.context));
    }
    for (const Gemm& gemm : one_expert(whole))
      sum += unit.layer.mlp == Mlp::moe ? gemm.weights() * slots : 0;
  }
  double all = 0;
  for (const std::vector<PlacedUnit>& units : chunks.units) {
    for (const PlacedUnit& unit : units) all += multiplications[unit.kind];
  }
  // A multiplication and an addition, forward and for each of two gradients.
  return 6 * all;
}

}  // namespace tokenyard::sim
