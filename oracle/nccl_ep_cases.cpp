// Every shape is one that NCCL EP accepts at any rank count: hidden sizes and experts per rank are
// multiples of 8, and max_tokens is a multiple of 4.
#include <algorithm>
#include <memory>
#include <utility>

#include "oracle/cases.h"
#include "oracle/values.h"
#include "reference/exchange/traffic.h"

namespace tokenyard {
namespace {

constexpr Index local_experts = 8;

struct Recipe {
  std::string name;
  Index max_tokens = 16;
  Index hidden = 32;
  Index top_k = 4;
  RoutingKind kind = RoutingKind::uniform;
  Values values = Values::activations;
  /// Changes a rank's routing after it is drawn.
  void (*edit)(RankRouting& own, Index rank, Index top_k, Random& random) = nullptr;
  /// Each has a routing of its own. All stay in use together, as the layers of a model do.
  Index handles = 1;
};

void keep_tokens(RankRouting& own, Index tokens, Index top_k) {
  own.ids.resize(tokens * top_k);
  own.weights.resize(tokens * top_k);
}

void shorten(RankRouting& own, Index /*rank*/, Index top_k, Random& random) {
  keep_tokens(own, 1 + random.below(std::ssize(own.ids) / top_k), top_k);
}

void empty_even_ranks(RankRouting& own, Index rank, Index top_k, Random& /*random*/) {
  if (rank % 2 == 0) keep_tokens(own, 0, top_k);
}

void empty_all(RankRouting& own, Index /*rank*/, Index top_k, Random& /*random*/) {
  keep_tokens(own, 0, top_k);
}

/// A third of the ids, and all of the first token's. Their weights stay.
void mask(RankRouting& own, Index /*rank*/, Index top_k, Random& random) {
  for (Index slot = 0; slot < std::ssize(own.ids); ++slot) {
    if (slot < top_k || random.below(3) == 0) own.ids[slot] = -1;
  }
}

/// With the same weight, since the contract lets either of two weights arrive.
void repeat_first_id(RankRouting& own, Index /*rank*/, Index top_k, Random& random) {
  for (Index first = 0; first < std::ssize(own.ids); first += top_k) {
    const Index slot = first + 1 + random.below(top_k - 1);
    own.ids[slot] = own.ids[first];
    own.weights[slot] = own.weights[first];
  }
}

void send_all_to_rank_0(RankRouting& own, Index /*rank*/, Index top_k, Random& random) {
  for (Index first = 0; first < std::ssize(own.ids); first += top_k) {
    std::copy_n(random.permutation(local_experts).begin(), top_k, own.ids.begin() + first);
  }
}

std::vector<Recipe> recipes() {
  return {
      {.name = "uniform"},
      {.name = "top-1", .hidden = 8, .top_k = 1},
      {.name = "every-rank", .top_k = 8, .kind = RoutingKind::balanced},
      {.name = "skewed", .kind = RoutingKind::zipf},
      {.name = "one-receiver", .edit = send_all_to_rank_0},
      {.name = "uneven-batches", .max_tokens = 68, .hidden = 24, .top_k = 3, .edit = shorten},
      {.name = "empty-ranks", .edit = empty_even_ranks},
      {.name = "no-tokens", .edit = empty_all},
      {.name = "masked-ids", .edit = mask},
      {.name = "repeated-ids", .edit = repeat_first_id},
      {.name = "edge-values", .values = Values::edges},
      {.name = "wide-rows", .max_tokens = 4, .hidden = 7168, .top_k = 8},
      {.name = "three-layers", .edit = shorten, .handles = 3},
  };
}

/// One routing, and the four calls that use it.
struct Layer {
  Recipe recipe;
  Index handle;
  std::uint64_t seed;
  Routing routing;
  Index max_recv = 0;

  Random stream(Index rank, Index use) const { return {seed, Purpose::rows, rank, use}; }
  Tensor token_rows(Index rank, Index use) const {
    return random_rows(recipe.values, routing.tokens(rank), recipe.hidden, stream(rank, use));
  }
  Tensor empty_rows(Index rows) const { return poisoned(DType::bf16, {rows, recipe.hidden}); }
  ConstView received(std::span<const RankCall> earlier) const {
    return earlier[handle].outputs.at("recv_tokens").view();
  }

  RankCall dispatch(Index rank, std::span<const RankCall> /*earlier*/) const {
    return {{{"tokens", token_rows(rank, 0)},
             {"topk_weights", matrix_of(routing.ranks[rank].weights, DType::f32, recipe.top_k)}},
            {{"recv_tokens", empty_rows(max_recv)},
             {"recv_topk_idx", poisoned(DType::i64, {max_recv, recipe.top_k})},
             {"recv_topk_weights", poisoned(DType::f32, {max_recv, recipe.top_k})},
             {"expert_counts", poisoned(DType::i32, {local_experts})},
             {"recv_total", poisoned(DType::i32, {1})}}};
  }

  /// Given all rows, with whatever lies past the received ones.
  RankCall combine(Index rank, std::span<const RankCall> earlier) const {
    return {{{"expert_tokens", scale_columns(received(earlier), stream(rank, 1))}},
            {{"tokens", empty_rows(routing.tokens(rank))}}};
  }

  RankCall combine_backward(Index rank, std::span<const RankCall> /*earlier*/) const {
    return {{{"grad_tokens", token_rows(rank, 2)}}, {{"grad_expert_tokens", empty_rows(max_recv)}}};
  }

  /// Given the received rows alone.
  RankCall dispatch_backward(Index rank, std::span<const RankCall> earlier) const {
    ConstView rows = received(earlier);
    rows.shape[0] = earlier[handle].outputs.at("recv_total").view().as<std::int32_t>()[0];
    return {{{"grad_recv_tokens", scale_columns(rows, stream(rank, 3))}},
            {{"grad_tokens", empty_rows(routing.tokens(rank))}}};
  }
};

Layer draw_layer(const Recipe& recipe, Index handle, const Placement& placement, Random& random) {
  const RoutingRule rule{.kind = recipe.kind, .exponent = 1.5, .seed = random.bits()};
  const std::vector<Index> tokens(placement.ranks, recipe.max_tokens);
  Layer layer{recipe, handle, rule.seed, draw_routing(rule, placement, recipe.top_k, tokens)};
  for (Index rank = 0; rank < placement.ranks && recipe.edit != nullptr; ++rank) {
    recipe.edit(layer.routing.ranks[rank], rank, recipe.top_k, random);
  }
  return layer;
}

Index most_received(const Routing& routing, const Placement& placement) {
  const Traffic traffic = count_traffic(routing, placement, placement.ranks);
  Index most = 0;
  for (Index rank = 0; rank < placement.ranks; ++rank) {
    Index rows = 0;
    for (Index source = 0; source < placement.ranks; ++source) {
      rows += traffic.tokens_to_rank(source, rank);
    }
    most = std::max(most, rows);
  }
  return most;
}

Case make_case(const Recipe& recipe, const CaseSetting& setting, Random random) {
  const Placement placement = place_in_blocks(local_experts * setting.ranks, setting.ranks);
  std::vector<std::shared_ptr<Layer>> layers;
  // The least that the library allows, so that the fullest rank has no row to spare.
  Index max_recv = recipe.max_tokens;
  for (Index handle = 0; handle < recipe.handles; ++handle) {
    layers.push_back(std::make_shared<Layer>(draw_layer(recipe, handle, placement, random)));
    max_recv = std::max(max_recv, most_received(layers.back()->routing, placement));
  }
  for (const auto& layer : layers) layer->max_recv = max_recv;

  Case made{recipe.name,
            {{"num_experts", placement.experts()},
             {"ranks_per_node", setting.ranks_per_node},
             {"max_tokens", recipe.max_tokens},
             {"max_recv", max_recv},
             {"layout", "flat"}},
            {}};
  for (const auto& [name, prepare] : {std::pair{"nccl-ep.dispatch", &Layer::dispatch},
                                      {"nccl-ep.combine", &Layer::combine},
                                      {"nccl-ep.combine_backward", &Layer::combine_backward},
                                      {"nccl-ep.dispatch_backward", &Layer::dispatch_backward}}) {
    for (const auto& layer : layers) {
      const auto with_ids = [layer, prepare = prepare](Index rank,
                                                       std::span<const RankCall> earlier) {
        RankCall call = std::invoke(prepare, layer, rank, earlier);
        call.inputs["topk_idx"] =
            matrix_of(layer->routing.ranks[rank].ids, DType::i64, layer->recipe.top_k);
        return call;
      };
      made.steps.push_back({name, layer->handle, with_ids});
    }
  }
  return made;
}

}  // namespace

std::vector<Case> nccl_ep_cases(const CaseSetting& setting) {
  std::vector<Case> cases;
  for (const Recipe& recipe : recipes()) {
    cases.push_back(
        make_case(recipe, setting,
                  {setting.seed, Purpose::cases, std::ssize(cases), setting.ranks_per_node}));
  }
  return cases;
}

}  // namespace tokenyard
