#include "sim/training/stage_memory.h"

#include <algorithm>

#include "sim/ops/precision.h"
#include "sim/training/chunks.h"
#include "sim/training/pipeline.h"

namespace tokenyard::sim {
namespace {

/// Of one unit and one micro-batch.
struct UnitMemory {
  std::array<WeightGroup, 2> weights;
  Bytes kept = {};  ///< From its forward pass until its backward one.
  /// During the backward pass alone: what is recomputed, and the gradients of its widest operator.
  Bytes workspace = {};
};

/// What the backward pass needs of each row that goes into that node, which `producer` gave it.
Bytes kept_by(const OpNode& node, const OpNode& producer, const Gpu& gpu) {
  if (const auto* core = std::get_if<AttentionOp>(&node.op))
    return bf16_format.row(core->heads * core->qk_dim +
                           core->kv_heads * (core->qk_dim + core->v_dim));
  const auto* gemm = std::get_if<Gemm>(&node.op);
  if (gemm == nullptr) return node.kept;
  // Attention needs its own output too, of which a narrow GEMM keeps only a copy.
  const QuantFormat operand = operand_format(gpu, gemm->format);
  const bool is_copy = operand != bf16_format && std::holds_alternative<AttentionOp>(producer.op);
  return (operand.row(gemm->k) + bf16_format.row(is_copy ? gemm->k : 0)) * real(gemm->batch);
}

/// Megatron runs three modules again to get their outputs back. The others are checkpoints, which
/// free what lies inside them.
bool is_freed(const OpNode& node, const OpNode& producer, const Training& training) {
  // A norm's input is the residual stream.
  if (node.module == Module::layernorm) return false;
  const bool frees_output =
      training.recompute.contains(producer.module) &&
      (producer.module == Module::layernorm || producer.module == Module::mla_up_proj ||
       producer.module == Module::moe_act);
  const bool is_inside = node.module == producer.module ||
                         (node.module >= Module::moe && producer.module >= Module::moe);
  return frees_output ||
         (is_inside && training.recomputes(producer.module) && training.recomputes(node.module));
}

UnitMemory memory_of_unit(const Unit& unit, const Scenario& scenario, const Step& step,
                          double tokens, double load) {
  const bool is_layer = unit.kind == Unit::Kind::layer || unit.kind == Unit::Kind::mtp;
  const Training nothing;
  const Training& training = is_layer ? step.training : nothing;
  const auto [up, down] = one_expert(scenario);
  UnitMemory memory{weights_of(unit, scenario, step)};
  Bytes all;
  Bytes widest;
  OpNode producer{GivenTime{}, ""};
  bool was_gathered = false;
  for (const OpNode& node : real_operators_of(unit, scenario, step)) {
    if (node.over == Extent::nothing) continue;
    if (const auto* collective = std::get_if<CollectiveOp>(&node.op)) {
      was_gathered =
          node.part == "tensor_parallel" && collective->kind == Collective::Kind::all_gather;
      continue;
    }
    const double rows = tokens * node.rows_per_token * (node.over == Extent::routed ? load : 1);
    // A tensor group keeps a share of such rows on each GPU, and gathers them again.
    const double share =
        std::exchange(was_gathered, false) ? 1 / real(scenario.parallel.tensor) : 1;
    const Bytes size = kept_by(node, producer, scenario.cluster.topology.gpu) * (rows * share);
    all += size;
    if (!is_freed(node, producer, training)) memory.kept += size;
    const Gemm* gemm =
        std::holds_alternative<LayerPart>(node.op) ? &up : std::get_if<Gemm>(&node.op);
    if (gemm != nullptr)
      widest = std::max(widest, bf16_format.row((gemm->n + gemm->k) * gemm->batch) * rows);
    producer = node;
  }
  if (training.recomputes(Module::full)) {
    const Model& model = scenario.model;
    memory.kept = bf16_format.row(model.hidden_size * model.residual_streams) *
                  (tokens / real(scenario.parallel.tensor));
  }
  memory.workspace = std::max(all - memory.kept, Bytes{}) + widest;
  return memory;
}

/// By stage, the most that its micro-batches in flight keep.
std::vector<Bytes> peak_activations(PipelineShape shape, const Chunks& chunks,
                                    const std::vector<UnitMemory>& kinds) {
  // Past so many, a schedule only repeats itself.
  shape.micro_batches = std::min(shape.micro_batches, 4 * shape.stages);
  std::vector<Bytes> of_chunk;
  std::vector<Bytes> of_a_layer;
  for (const std::vector<PlacedUnit>& units : chunks.units) {
    of_chunk.emplace_back();
    of_a_layer.emplace_back();
    for (const PlacedUnit& unit : units) {
      of_chunk.back() += kinds[unit.kind].kept;
      if (chunks.kinds[unit.kind].kind != Unit::Kind::loss)
        of_a_layer.back() = std::max(of_a_layer.back(), kinds[unit.kind].kept);
    }
  }
  std::vector<Bytes> held(shape.stages);
  std::vector<Bytes> peaks(shape.stages);
  for (const Slot& slot : slots_of(shape)) {
    const Bytes added = slot.forward.runs() ? of_chunk[slot.forward.chunk] : Bytes{};
    const bool frees = slot.backward.runs() && slot.gradients != Gradients::inputs;
    held[slot.stage] += added - (frees ? of_chunk[slot.backward.chunk] : Bytes{});
    // The passes of a pair go layer by layer, the forward one a layer ahead.
    const Bytes ahead = frees && slot.forward.runs() ? of_a_layer[slot.forward.chunk] : Bytes{};
    peaks[slot.stage] = std::max(peaks[slot.stage], held[slot.stage] + ahead);
  }
  return peaks;
}

Memory memory_of_stage(const std::vector<const UnitMemory*>& units, Bytes activations,
                       const Scenario& scenario, const Step& step) {
  const Training& training = step.training;
  const bool is_sharded = gathers_each_layer(scenario);
  // DualPipe has each chunk on two stages.
  const double copies = training.schedule == Training::Schedule::dualpipe ? 2 : 1;
  std::array<double, 2> held = {};
  std::array<double, 2> largest = {};
  double updated = 0;
  Bytes workspace;
  for (const UnitMemory* unit : units) {
    workspace = std::max(workspace, unit->workspace);
    for (std::size_t group = 0; group < held.size(); ++group) {
      const auto [count, peers] = unit->weights.at(group);
      held.at(group) += is_sharded ? count / real(peers.size) : count;
      if (is_sharded && peers.size > 1) largest.at(group) = std::max(largest.at(group), count);
      updated += scenario.parallel.sharding == Parallelism::Sharding::none
                     ? count
                     : count / (real(peers.size) * copies);
    }
  }
  // FSDP has one layer whole, with its gradients, while it gathers the next.
  const auto weights = [&](std::size_t group) {
    return bf16_format.row(1) * (held.at(group) + 2 * largest.at(group));
  };
  const double replicas = real(scenario.placement.redundant) /
                          real(scenario.max_local_experts() * scenario.expert_group_size());
  return with_buffers(
      {{"expert_weights", weights(0) * (1 - replicas)},
       {"replicas", weights(0) * replicas},
       {"other_weights", weights(1)},
       {"kv_cache", {}},
       {"gradients", training.gradient_size() * (held[0] + held[1] + largest[0] + largest[1])},
       {"optimizer", training.optimizer_size() * updated}},
      activations + workspace, scenario, step);
}

}  // namespace

double peak_stage_load(const Scenario& scenario, const TrafficCache& draws) {
  const TrafficSpec& spec = draws.spec();
  // What chance gives a rank in one micro-batch, it takes away in the next.
  if (has_alike_layers(spec) && spec.physical_experts() % spec.ranks == 0 &&
      spec.workload.batch_shares.empty())
    return 1;
  const PipelineShape shape = pipeline_shape(scenario);
  const Chunks chunks = chunks_of(scenario);
  double peak = 0;
  for (Index stage = 0; stage < shape.stages; ++stage) {
    std::vector<Index> held(spec.ranks);
    Index layers = 0;
    for (const Index chunk : shape.chunks_on(stage)) {
      for (const PlacedUnit& unit : chunks.units[chunk]) {
        if (unit.moe_layer < 0) continue;
        std::ranges::transform(held, draws.of(unit.moe_layer, 0)->rank_loads(), held.begin(),
                               std::plus<>());
        ++layers;
      }
    }
    // A stage with few layers is less even, but holds few rows.
    const double fair = std::max(real(layers), real(spec.moe_layers) / real(shape.stages));
    peak = std::max(peak, real(std::ranges::max(held)) / fair);
  }
  return peak / real(spec.workload.tokens_per_rank * spec.top_k);
}

std::array<std::set<Module>, 3> recompute_levels(const Model& model) {
  std::set<Module> cheap = {Module::layernorm};
  if (std::ranges::count(model.attention, Attention::Kind::mla, &Attention::kind) > 0)
    cheap.insert(Module::mla_up_proj);
  std::array<std::set<Module>, 3> levels = {cheap, cheap, {Module::full}};
  levels[0].insert(Module::moe_act);
  levels[1].insert(Module::moe);
  return levels;
}

Memory training_memory(const Scenario& scenario, const Step& step, double load) {
  const PipelineShape shape = pipeline_shape(scenario);
  const Chunks chunks = chunks_of(scenario);
  const double tokens = training_batch(scenario, step).tokens();
  std::vector<UnitMemory> kinds;
  kinds.reserve(chunks.kinds.size());
  for (const Unit& unit : chunks.kinds)
    kinds.push_back(memory_of_unit(unit, scenario, step, tokens, load));
  const std::vector<Bytes> activations = peak_activations(shape, chunks, kinds);
  Memory fullest;
  std::vector<Bytes> totals;
  for (Index stage = 0; stage < shape.stages; ++stage) {
    std::vector<const UnitMemory*> units;
    for (const Index chunk : shape.chunks_on(stage)) {
      for (const PlacedUnit& unit : chunks.units[chunk]) units.push_back(&kinds[unit.kind]);
    }
    Memory own = memory_of_stage(units, activations[stage], scenario, step);
    totals.push_back(own.total());
    if (own.total() > fullest.total()) fullest = std::move(own);
  }
  fullest.by_stage = std::move(totals);
  return fullest;
}

}  // namespace tokenyard::sim
