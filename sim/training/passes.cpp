#include "sim/training/passes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "sim/step/layout.h"

namespace tokenyard::sim {
namespace {

constexpr std::array<std::string_view, 7> training_constants = {
    "matmul_factor", "attention_factor", "pass_factor",  "contention",
    "per_operator",  "per_update",       "yearly_factor"};

ConstantId training_constant(const Scenario& scenario, std::string_view name) {
  const std::string path =
      fmt::format("kernels.training.{}.{}", scenario.training().framework.name, name);
  const std::optional<ConstantId> id = find_constant(scenario.cluster.topology.constants, path);
  if (!id) throw std::logic_error(fmt::format("defaults.yaml lacks {}", path));
  return *id;
}

// The host's work, as so many calls of one small kernel. A module of Transformer Engine and an
// exchange each go through layers of Python, and a grouped GEMM is launched expert by expert.
constexpr double calls_of_a_gemm = 2;
constexpr double calls_of_attention = 3;
constexpr double calls_of_an_exchange = 6;
constexpr double calls_of_a_grouped_gemm = 3;
constexpr double calls_for_an_expert = 0.2;

class PassBuilder {
 public:
  PassBuilder(const Unit& unit, const Scenario& scenario, const OpTimer& timer)
      : scenario_(scenario),
        timer_(timer),
        is_layer_(unit.kind == Unit::Kind::layer || unit.kind == Unit::Kind::mtp) {
    std::vector<TimedOps> gradients;
    TimedOps again;
    for (const OpNode& node : operators_of(unit, scenario, step_)) {
      if (node.over == Extent::nothing) {
        // A look-up's gradient is written as a whole matrix, and then added.
        gradients.push_back({accumulation(node.part, 2 * std::get<Gemm>(node.op).weights())});
        continue;
      }
      const Op op = sized(node, batch_).value_or(node.op);
      passes.forward.push_back(timed(node, op));
      gradients.push_back(gradients_of(node, op, passes.forward.back()));
      if (!is_layer_ || !step_.training.recomputes(node.module)) continue;
      again.push_back(passes.forward.back());
      again.back().part = "recompute";
    }
    passes.backward = std::move(again);
    for (const TimedOps& ops : std::views::reverse(gradients))
      passes.backward.insert(passes.backward.end(), ops.begin(), ops.end());
    // A ring runs beside the attention that it feeds, which now comes before it.
    for (auto op = passes.backward.begin(); op != passes.backward.end(); ++op) {
      if (op->role == TimedOp::Role::beside && op->part != "recompute") std::iter_swap(op, op - 1);
    }
    add_update(unit);
  }

  UnitPasses passes;

 private:
  TimedOp timed(std::string_view part, TimeKind cost, const Op& op) const {
    OpTime own = timer_.time(op);
    return {.part = part,
            .cost = cost,
            .time = own.cost.total(),
            .calls = own.cost.launches,
            .confidence = std::move(own.confidence),
            .bottleneck = std::move(own.bottleneck)};
  }

  TimedOp timed(const OpNode& node, const Op& op) const {
    TimedOp own = timed(node.part, TimeKind::pass, op);
    own.is_routed = node.over == Extent::routed;
    if (node.part == "permute") own.cost = TimeKind::fixed;
    if (std::holds_alternative<GivenTime>(op)) own.cost = TimeKind::fixed;
    if (const auto* gemm = std::get_if<Gemm>(&op)) {
      const double experts = own.is_routed && !fuses_experts(scenario_) ? real(gemm->batch) : 0;
      own.cost = TimeKind::matmul;
      own.calls *= (own.is_routed ? calls_of_a_grouped_gemm : calls_of_a_gemm) +
                   calls_for_an_expert * experts;
    }
    if (std::holds_alternative<AttentionOp>(op))
      own.cost = TimeKind::attention, own.calls *= calls_of_attention;
    if (const auto* collective = std::get_if<CollectiveOp>(&op)) {
      own.cost = node.part == "tensor_parallel" ? TimeKind::tensor : TimeKind::context;
      if (own.cost == TimeKind::context && collective->kind == Collective::Kind::all_gather)
        own.role = TimedOp::Role::beside, own.covers = 1;
    }
    if (const auto* phase = std::get_if<LayerPart>(&op)) describe_phase(own, *phase);
    if (graphs_ == Graphs::full || (graphs_ == Graphs::partial && is_layer_ && !own.is_routed))
      own.calls = 0;
    return own;
  }

  void describe_phase(TimedOp& own, LayerPart phase) const {
    own.phase = phase;
    if (phase == LayerPart::experts) {
      own.cost = TimeKind::matmul;
      own.calls = 2 * calls_of_a_grouped_gemm;
      return;
    }
    own.cost = TimeKind::expert;
    own.role = TimedOp::Role::exchange;
    own.calls = scenario_.moe_group_size() > 1 ? calls_of_an_exchange : 0;
    own.syncs = phase == LayerPart::dispatch && graphs_ != Graphs::full &&
                !step_.training.capacity_factor && !fuses_experts(scenario_);
  }

  /// Reading so many gradients, to add a micro-batch's to them.
  TimedOp accumulation(std::string_view part, double weights) const {
    TimedOp own =
        timed(part, TimeKind::fixed, Elementwise{step_.training.gradient_size() * weights, 0, 1});
    own.role = TimedOp::Role::weight_gradient;
    return own;
  }

  TimedOps gradients_of(const OpNode& node, const Op& op, TimedOp forward) const {
    const auto as_weight_gradient = [](TimedOp own) {
      own.role = TimedOp::Role::weight_gradient;
      return own;
    };
    if (const auto* gemm = std::get_if<Gemm>(&op)) {
      const Gemm inputs{gemm->k, gemm->n, gemm->format, gemm->batch, gemm->m, gemm->is_cast};
      const Gemm weights{gemm->n,     std::llround(gemm->m), gemm->format,
                         gemm->batch, real(gemm->k),         gemm->is_cast};
      return {timed(node, inputs), as_weight_gradient(timed(node, weights)),
              accumulation(node.part, gemm->weights())};
    }
    if (forward.phase) return gradients_of_phase(std::move(forward));
    if (const auto* collective = std::get_if<CollectiveOp>(&op)) {
      using enum Collective::Kind;
      CollectiveOp mirror = *collective;
      // A ring passes the keys and values round again, and their gradients with them.
      if (forward.cost == TimeKind::context)
        mirror.rows *= mirror.kind == all_gather ? 2 : 1;
      else
        mirror.kind = mirror.kind == all_gather ? reduce_scatter : all_gather;
      return {timed(node, mirror)};
    }
    // Attention works its scores out again: five products for the forward pass's two. A pass reads
    // its input beside the gradient, and a permutation only moves the gradient.
    const double ratio = forward.cost == TimeKind::attention     ? 2.5
                         : std::holds_alternative<GivenTime>(op) ? 2
                         : node.kept > Bytes{}                   ? 1.5
                                                                 : 1;
    forward.time = forward.time * ratio;
    return {forward};
  }

  /// The gradient of combine is a dispatch, and that of dispatch a combine.
  TimedOps gradients_of_phase(TimedOp own) const {
    own.is_of_backward_phase = true;
    own.syncs = false;
    if (own.phase != LayerPart::experts) {
      const bool was_dispatch = own.phase == LayerPart::dispatch;
      own.phase = was_dispatch ? LayerPart::combine : LayerPart::dispatch;
      own.part = was_dispatch ? "combine" : "dispatch";
      return {own};
    }
    TimedOp weights = own;
    weights.role = TimedOp::Role::weight_gradient;
    const auto [up, down] = one_expert(scenario_);
    return {own, weights,
            accumulation(own.part,
                         (up.weights() + down.weights()) * real(scenario_.max_local_experts()))};
  }

  /// The ranks that hold the same weights sum their gradients, update a part each, and gather.
  void add_update(const Unit& unit) {
    const Training& training = step_.training;
    const bool is_sharded = scenario_.parallel.sharding != Parallelism::Sharding::none;
    const Bytes gradient = training.gradient_size();
    const Bytes weight = bf16_format.row(1);
    const auto add_to = [&](TimedOp& sum, const Op& op) {
      TimedOp own = timed(sum.part, sum.cost, op);
      own.time += sum.time;
      sum = std::move(own);
    };
    for (const auto& [count, peers] : weights_of(unit, scenario_, step_)) {
      if (count == 0) continue;
      using enum Collective::Kind;
      if (peers.size > 1)
        add_to(passes.reduce,
               CollectiveOp{is_sharded ? reduce_scatter : all_reduce, peers, gradient, count});
      if (peers.size > 1 && is_sharded)
        add_to(passes.gather, CollectiveOp{all_gather, peers, weight, count});
      double own = is_sharded ? count / real(peers.size) : count;
      if (training.schedule == Training::Schedule::dualpipe) {
        // The stage at the other end has the same chunk.
        if (is_sharded) own /= 2;
        passes.reduce.time += timer_.time_to_next_stage(gradient * own).cost.total();
        if (is_sharded) passes.gather.time += timer_.time_to_next_stage(weight * own).cost.total();
      }
      // Gradients are read for their norm and for the update, and then all are set to zero.
      add_to(passes.optimizer,
             Elementwise{(training.optimizer_size() * 2 + gradient * 2 + weight) * own +
                             gradient * (gathers_each_layer(scenario_) ? own : count),
                         1, 1});
    }
    if (gathers_each_layer(scenario_)) move_into_the_passes();
  }

  /// The next layer's weights come in, and the last one's gradients go out, while this one runs.
  void move_into_the_passes() {
    const auto run_beside = [&](TimedOps& ops, TimedOp own, Seconds more) {
      own.time += more;
      if (step_.training.overlap_gradients) own.role = TimedOp::Role::beside;
      own.covers = std::ssize(ops) - std::ranges::count(ops, TimedOp::Role::beside, &TimedOp::role);
      ops.insert(ops.begin(), std::move(own));
    };
    run_beside(passes.forward, passes.gather, {});
    run_beside(passes.backward, passes.reduce, passes.gather.time);
    passes.gather.time = passes.reduce.time = {};
  }

  const Scenario& scenario_;
  const OpTimer& timer_;
  bool is_layer_;
  const Step step_ = scenario_.step.value_or(Step{});
  const RankBatch batch_ = training_batch(scenario_, step_);
  const Graphs graphs_ = graphs_in_training(scenario_);
};

}  // namespace

TrainingCosts::TrainingCosts(const Scenario& scenario,
                             const std::function<double(ConstantId)>& value_of) {
  const auto value = [&](std::string_view name) {
    const ConstantId id = training_constant(scenario, name);
    const Constant& constant = scenario.cluster.topology.constants[id];
    return constant.is_stated ? constant.value : value_of(id);
  };
  // Releases mostly fuse passes and cut the host's work.
  const double age =
      std::pow(value("yearly_factor"), years_before_now(scenario.training().software_date));
  factors.fill(1);
  factor(TimeKind::matmul) = value("matmul_factor");
  factor(TimeKind::attention) = value("attention_factor");
  factor(TimeKind::pass) = value("pass_factor") * age;
  per_operator = {value("per_operator") * age};
  per_update = {value("per_update")};
  contention = value("contention");
}

TrainingCosts::TrainingCosts(const Scenario& scenario)
    : TrainingCosts(scenario,
                    [&](ConstantId id) { return scenario.cluster.topology.constants[id].value; }) {}

std::vector<ConstantId> training_constants_of(const Scenario& scenario) {
  std::vector<ConstantId> ids;
  for (const std::string_view name : training_constants) {
    const ConstantId id = training_constant(scenario, name);
    if (!scenario.cluster.topology.constants[id].is_stated) ids.push_back(id);
  }
  return ids;
}

UnitPasses passes_of(const Unit& unit, const Scenario& scenario, const OpTimer& timer) {
  return PassBuilder(unit, scenario, timer).passes;
}

UnitPasses with_layer(UnitPasses passes, const LayerResult& forward, const LayerResult& backward,
                      const Scenario& scenario) {
  const bool is_fused = protocol_of(scenario.exchange).fused != nullptr;
  const double load = real(forward.busiest_rows) /
                      (training_batch(scenario, scenario.step.value_or(Step{})).tokens() *
                       routed_rows_per_token(scenario));
  const auto time_of = [&](const LayerResult& layer, LayerPart part, const Phase& phase) {
    const Timeline& timeline = phase.timeline;
    if (is_fused) return part == LayerPart::experts ? layer.time() : Seconds{};
    // The graph has the passes around the experts' GEMMs, which are their first stage.
    return timeline.duration - (part == LayerPart::experts ? timeline.stages.at(0).end : Seconds{});
  };
  for (TimedOps* ops : {&passes.forward, &passes.backward}) {
    for (TimedOp& op : *ops) {
      if (!op.phase) {
        if (op.is_routed) op.time = op.time * load;
        continue;
      }
      const LayerResult& layer = op.is_of_backward_phase ? backward : forward;
      const Phase& phase =
          layer.*std::ranges::find(layer_phases, *op.phase, &LayerPhase::part)->member;
      // Half of the experts' backward pass is for their inputs, and half for their weights.
      const bool is_half = op.is_of_backward_phase && op.phase == LayerPart::experts;
      op.time = time_of(layer, *op.phase, phase) / (is_half ? 2 : 1);
      op.confidence = phase.confidence;
      op.bottleneck = phase.bottleneck;
    }
  }
  return passes;
}

}  // namespace tokenyard::sim
