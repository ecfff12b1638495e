#include "sim/step/step_cost.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "sim/routing/router.h"
#include "sim/step/interpolator.h"
#include "sim/step/layout.h"
#include "sim/step/op_timer.h"

namespace tokenyard::sim {
namespace {

/// The other ranks' tokens count in so many parts of the busiest one's.
constexpr double share_parts = 4;

// What is drawn for one size of batch. So many slots for each rank keep its load within about 1%
// of its mean by chance. Small batches vary most and cost least, so they get more layers.
constexpr Index slots_per_rank = 4096;
constexpr Index slots_per_size = 1 << 16;
constexpr Index max_drawn_layers = 16;
constexpr Index rough_layers = 4;
// Where popular experts differ from layer to layer, that outweighs the chance in a rank's load.
constexpr Index min_skewed_layers = 12;
constexpr Index max_skewed_slots = 1 << 13;

/// The least batch that has so many rows of that extent.
RankBatch with_rows(Extent extent, double rows) {
  if (extent == Extent::sampled) return {.sampled = rows};
  if (extent == Extent::prefill_keys) return {.prefill = {1, rows}};
  return {.decode = {rows}};
}

}  // namespace

/// Decode and prefill differ in their graphs, exchanges and kernels.
class StepCost::OfPhase {
 public:
  OfPhase(const Scenario& scenario, const Sequences& example, const Drawing& drawing)
      : drawing_(drawing), scenario_(with_batch(scenario, {{{example}}})) {
    for (const Extent extent :
         {Extent::tokens, Extent::decode_tokens, Extent::prefill_keys, Extent::sampled}) {
      by_rows_.emplace_back(extent, Interpolator<1>(3, [this, extent](const auto& rows) {
                              return chains_on(with_rows(extent, rows[0]), extent);
                            }));
    }
  }

  Seconds time(std::span<const RankBatch> ranks, const SystemCosts& system, double layers) {
    const double tokens = cost_chains(ranks, system);
    StreamRules rules = timer_.rules(step_, tokens, system);
    Seconds launching;
    chain_spans_.clear();
    for (std::size_t chain = 0; chain < graph_.chains.size(); ++chain) {
      const bool is_a_layers = chain > 0 && chain + 1 < graph_.chains.size();
      const double times = is_condensed() ? real(graph_.chains[chain].repeat) : 1;
      chain_spans_.push_back(
          Span{}.add(system.span_of(chains_[1 + chain]), times * (is_a_layers ? layers : 1)));
      launching += rules.launch * chain_spans_.back().launches;
    }
    spans_.clear();
    for (const Task& task : graph_.tasks) spans_.push_back(chain_spans_[task.chain]);
    if (!is_condensed()) return run_streams(graph_, spans_, rules);
    // The kinds of layers alternate in truth, so the host makes up in one what it loses in another.
    rules.launch = {};
    return std::max(run_streams(graph_, spans_, rules), launching);
  }

  OpCost work(std::span<const RankBatch> ranks, const SystemCosts& system) {
    cost_chains(ranks, system);
    OpCost all;
    for (std::size_t chain = 0; chain < graph_.chains.size(); ++chain)
      all.add(chains_[1 + chain], real(graph_.chains[chain].repeat * step_.micro_batches));
    return all;
  }

 private:
  /// Layers overlap only where there are micro-batches.
  bool is_condensed() const { return step_.micro_batches == 1; }

  /// Those of the slowest rank. Returns the most tokens that any has.
  double cost_chains(std::span<const RankBatch> ranks, const SystemCosts& system) {
    RankBatch slowest;
    Seconds longest;
    const std::vector<RankBatch> candidates = busiest(ranks);
    for (const RankBatch& rank : candidates) {
      std::array<OpCost, 1> total = {};
      if (candidates.size() > 1) add_chains(total, rank);
      const Seconds time = system.span_of(total[0]).time;
      if (time >= longest) std::tie(slowest, longest) = std::pair(rank, time);
    }
    chains_.assign(1 + graph_.chains.size(), {});
    add_chains(chains_, slowest);

    std::array<OpCost, layer_phases.size()> routed = {};
    routed_.add_to(routed, fullest_group(ranks));
    auto next = routed.begin();
    for (std::size_t chain = 0; chain < graph_.chains.size(); ++chain) {
      if (graph_.chains[chain].routed() != nullptr) chains_[1 + chain] = *next++;
    }
    return std::ranges::max(candidates, {}, &RankBatch::tokens).tokens();
  }

  /// The cost of all layers' operators over that extent, and then each chain's.
  std::vector<OpCost> chains_on(const RankBatch& batch, Extent extent) const {
    std::vector<OpCost> costs(1);
    for (const OpChain& chain : graph_.chains) {
      costs.emplace_back();
      for (const OpNode& node : chain.ops) {
        if (const auto op = node.over == extent ? sized(node, batch) : std::nullopt)
          costs.back().add(timer_.time(*op).cost);
      }
      costs.front().add(costs.back(), real(chain.repeat));
    }
    return costs;
  }

  Interpolator<3> attention_grid(Sequences RankBatch::* phase) const {
    return {2, [this, phase](const auto& point) {
              RankBatch batch;
              batch.*phase = {point[0], point[1], point[2]};
              return chains_on(batch, Extent::sequences);
            }};
  }

  void add_chains(std::span<OpCost> sum, const RankBatch& whole) {
    const RankBatch batch = micro_batch(whole, step_.micro_batches);
    for (auto& [extent, grid] : by_rows_) {
      if (const double rows = rows_of(extent, batch); rows > 0)
        grid.add_to(sum, {std::max(rows, 1.0)});
    }
    for (const auto& [grid, own] :
         {std::pair{&decodes_, batch.decode}, {&prefills_, batch.prefill}}) {
      if (own.count > 0) grid->add_to(sum, {own.count, own.new_tokens, own.cached_tokens});
    }
  }

  /// Its busiest rank's tokens, and the mean of the others as a share of those.
  Interpolator<2>::Point fullest_group(std::span<const RankBatch> ranks) const {
    double most = 0;
    double total = 0;
    for (Index first = 0; first < std::ssize(ranks); first += group_) {
      double own_most = 0;
      double own_total = 0;
      for (const RankBatch& rank : ranks.subspan(first, group_)) {
        own_most = std::max(own_most, rank.tokens());
        own_total += rank.tokens();
      }
      if (own_total > total) std::tie(most, total) = std::pair(own_most, own_total);
    }
    return {std::round(most),
            group_ == 1 ? share_parts : share_parts * (total - most) / (real(group_ - 1) * most)};
  }

  std::unique_ptr<const LayerRouting> routing_of(const TrafficSpec& spec) const {
    if (!is_skewed(spec.workload.routing.kind)) return std::make_unique<const LayerRouting>(spec);
    return std::make_unique<const LayerRouting>(spec, drawing_.tokens->drawer(spec));
  }

  /// Dispatch, experts and combine of the mean MoE layer.
  std::vector<OpCost> layer_on(const Interpolator<2>::Point& load) {
    const Index others = std::llround(load[1] / share_parts * real(group_ - 1) * load[0]);
    Batch batch{{{{load[0]}}}};
    for (Index rank = 1; rank < group_; ++rank)
      batch.by_data_rank.push_back(
          {{real(others * rank / (group_ - 1) - others * (rank - 1) / (group_ - 1))}});
    Scenario own = with_batch(scenario_, batch);
    own.step = step_;
    own.exchange = scenario_.exchange;
    TrafficSpec whole = traffic_spec(own);
    const double tokens = load[0] + real(others);
    const Index even_slots = slots_per_rank * std::max<Index>(whole.ranks, 4);
    const Index slots = has_alike_layers(whole) || whole.placement.is_by_load
                            ? even_slots / (drawing_.is_rough ? 8 : 1)
                            : std::min(even_slots / 8, max_skewed_slots);
    const double drawn_share = real(slots) / (tokens * real(whole.top_k));
    whole.sample_tokens =
        std::max<Index>(std::llround(drawn_share * real(whole.workload.tokens_per_rank)), 16);
    const ExchangeCall call(own);
    const Layer layer(call, cluster_model_);

    const Index drawn_slots = std::min<Index>(std::llround(tokens) * whole.top_k, slots);
    const Index least = has_alike_layers(whole) || whole.ranks == 1 ? 2 : min_skewed_layers;
    const Index count = drawing_.is_rough ? rough_layers
                        : whole.workload.routing.recorded
                            ? whole.moe_layers
                            : std::clamp(slots_per_size / drawn_slots, least, max_drawn_layers);
    std::vector<LayerResult> drawn(count);
    routings_.resize(std::max(count, std::ssize(routings_)));
    for_each_index(count, [&](Index i) {
      const TrafficSpec spec = in_layer(whole, i % whole.moe_layers, i / whole.moe_layers);
      const bool has_gate = static_cast<bool>(spec.workload.gate.start);
      if (!has_gate && !routings_[i]) routings_[i] = routing_of(spec);
      drawn[i] = layer.simulate(has_gate ? routed_traffic(spec) : routings_[i]->traffic(spec));
    });
    std::vector<OpCost> costs;
    for (const LayerPhase& phase : layer_phases) {
      OpCost& mean = costs.emplace_back();
      for (const LayerResult& result : drawn)
        mean.add(timer_.cost_of(result, phase.part), 1 / real(count));
    }
    return costs;
  }

  const Drawing& drawing_;
  const Scenario scenario_;
  const Step step_ = scenario_.step.value_or(Step{});
  /// The data-parallel ranks that exchange tokens.
  const Index group_ = divide_up(scenario_.moe_group_size(), scenario_.parallel.tensor);
  const OpGraph graph_ = (is_condensed() ? condensed_graph : forward_graph)(scenario_, step_);
  const ClusterModel cluster_model_ = cluster_model_of(scenario_);
  const OpTimer timer_{scenario_, cluster_model_};

  std::vector<std::unique_ptr<const LayerRouting>> routings_;
  std::vector<std::pair<Extent, Interpolator<1>>> by_rows_;
  Interpolator<3> decodes_ = attention_grid(&RankBatch::decode);
  Interpolator<3> prefills_ = attention_grid(&RankBatch::prefill);
  Interpolator<2> routed_{1, [this](const auto& load) { return layer_on(load); }};

  // Kept from call to call, for their memory.
  std::vector<OpCost> chains_;
  std::vector<Span> chain_spans_;
  std::vector<Span> spans_;
};

StepCost::StepCost(Scenario scenario, ExchangeConfig prefill_exchange, Drawing drawing)
    : scenario_(std::move(scenario)),
      prefill_exchange_(std::move(prefill_exchange)),
      drawing_(std::move(drawing)),
      system_(scenario_.cluster.topology, scenario_.engine()) {}

StepCost::~StepCost() = default;

StepCost::OfPhase* StepCost::phase_for(std::span<const RankBatch> ranks) {
  const bool prefills =
      std::ranges::any_of(ranks, [](const RankBatch& rank) { return rank.prefill.count > 0; });
  if (!prefills &&
      std::ranges::all_of(ranks, [](const RankBatch& rank) { return rank.decode.count == 0; }))
    return nullptr;
  std::unique_ptr<OfPhase>& phase = prefills ? prefill_ : decode_;
  if (!phase) {
    Scenario own = scenario_;
    if (prefills) own.exchange = prefill_exchange_;
    phase = std::make_unique<OfPhase>(own, Sequences{1, prefills ? 1024.0 : 1.0}, drawing_);
  }
  return phase.get();
}

Seconds StepCost::time(const Batch& batch) { return time(reduced(batch), system_); }

Seconds StepCost::time(std::span<const RankBatch> ranks, const SystemCosts& system, double layers) {
  OfPhase* phase = phase_for(ranks);
  return phase == nullptr ? Seconds{} : phase->time(ranks, system, layers);
}

OpCost StepCost::work(std::span<const RankBatch> ranks) {
  OfPhase* phase = phase_for(ranks);
  return phase == nullptr ? OpCost{} : phase->work(ranks, system_);
}

}  // namespace tokenyard::sim
