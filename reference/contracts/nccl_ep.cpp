#include "reference/contracts/nccl_ep.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "reference/exchange/exchange.h"

namespace tokenyard::nccl_ep {
namespace {

using Outputs = std::vector<Named<Expected>>;

/// What every operation works out first, from the parameters and `topk_idx`.
struct Handle {
  Index ranks;
  Index ranks_per_node;
  Index local_experts;
  Index max_recv;
  Routing routing;
  Plan plan;
};

void require(bool holds, const std::string& cause) {
  if (!holds) throw InputError(cause);
}

Layout flat_layout(Index experts, Index local_experts) {
  return {.target = [=](Index id) -> std::optional<Target> {
    if (id < 0) return std::nullopt;
    if (id >= experts) throw InputError(fmt::format("there is no expert {} among {}", id, experts));
    return Target{id / local_experts, id % local_experts};
  }};
}

Handle make_handle(const Capture& capture) {
  const Index ranks = std::ssize(capture.ranks);
  const auto experts = param<Index>(capture.params, "num_experts");
  const auto ranks_per_node = param<Index>(capture.params, "ranks_per_node");
  const auto max_tokens = param<Index>(capture.params, "max_tokens");
  const auto max_recv = param<Index>(capture.params, "max_recv");
  const auto layout = param<std::string>(capture.params, "layout");
  require(layout == "flat", "only the layout \"flat\" is modelled, not " + quote(layout));
  require(ranks > 0 && experts > 0 && experts % ranks == 0,
          fmt::format("{} experts do not divide among {} ranks", experts, ranks));
  require(ranks_per_node > 0 && ranks % ranks_per_node == 0,
          fmt::format("{} ranks do not make whole nodes of {}", ranks, ranks_per_node));

  Routing routing;
  for (const ConstView& ids : input_matrices(capture, "topk_idx", DType::i64)) {
    require(ids.rows() <= max_tokens, fmt::format("rank {} has {} tokens, but max_tokens is {}",
                                                  routing.ranks.size(), ids.rows(), max_tokens));
    routing.top_k = ids.row_size();
    routing.ranks.push_back({{ids.as<Index>().begin(), ids.as<Index>().end()}, {}});
  }
  Plan plan = make_plan(routing, flat_layout(experts, experts / ranks));
  for (Index rank = 0; rank < ranks; ++rank) {
    require(plan.received_rows(rank) <= max_recv,
            fmt::format("rank {} receives {} rows, but max_recv is {} and no token is dropped",
                        rank, plan.received_rows(rank), max_recv));
  }
  return {ranks, ranks_per_node, experts / ranks, max_recv, std::move(routing), std::move(plan)};
}

/// Dispatches the input `from` into the output `to`, which holds anything past the received rows.
Outputs send_rows(const Handle& handle, const Capture& capture, std::string_view from,
                  const std::string& to) {
  const std::vector<ConstView> tokens = input_matrices(capture, from, DType::bf16);
  Outputs outputs(handle.ranks);
  const std::vector<View> received = add_outputs(outputs, to, [&](Index rank) {
    return Expected{
        .tensor = {DType::bf16, {handle.plan.received_rows(rank), tokens[0].row_size()}},
        .most_rows = handle.max_recv};
  });
  tokenyard::dispatch(handle.plan, tokens, received);
  return outputs;
}

/// A row lists its token's experts on this rank as ascending local ids: top-k positions are lost.
void add_received_routing(const Handle& handle, const std::vector<ConstView>& weights, Index rank,
                          Named<Expected>& outputs) {
  const Index top_k = handle.plan.top_k;
  const Index rows = handle.plan.received_rows(rank);
  Tensor ids(DType::i64, {handle.max_recv, top_k});
  Tensor id_weights(DType::f32, {handle.max_recv, top_k});
  Tensor counts(DType::i32, {handle.local_experts});
  Tensor total(DType::i32, {1});
  std::ranges::fill(ids.view().as<Index>(), -1);
  total.view().as<std::int32_t>()[0] = static_cast<std::int32_t>(rows);

  for (Index row = 0; row < rows; ++row) {
    const auto& source = handle.plan.ranks[rank].sources[row];
    if (!source) continue;
    std::map<Index, float> local;  // Routing is a bitmap, so a repeated id counts once.
    for (Index k = 0; k < top_k; ++k) {
      if (handle.plan.places(source->rank, source->token)[k] != Place{rank, row}) continue;
      const Index slot = source->token * top_k + k;
      local.emplace(handle.routing.ranks[source->rank].ids[slot] % handle.local_experts,
                    weights[source->rank].as<float>()[slot]);
    }
    Index cell = row * top_k;
    for (const auto& [expert, weight] : local) {
      ids.view().as<Index>()[cell] = expert;
      id_weights.view().as<float>()[cell++] = weight;
      ++counts.view().as<std::int32_t>()[expert];
    }
  }
  outputs["recv_topk_idx"] = {.tensor = std::move(ids), .least_rows = rows};
  outputs["recv_topk_weights"] = {.tensor = std::move(id_weights), .least_rows = rows};
  outputs["expert_counts"] = {.tensor = std::move(counts)};
  outputs["recv_total"] = {.tensor = std::move(total)};
}

/// The token's own node adds its rows one by one, unrounded. The other nodes follow in descending,
/// wrapping order, each with one partial sum, which crosses the network as BF16.
Sum node_by_node(const Handle& handle, Index rank, std::vector<Contribution> rows) {
  const Index nodes = handle.ranks / handle.ranks_per_node;
  std::ranges::sort(rows, {}, [](const Contribution& row) { return row.place.rank; });
  Sum total{.rounds_to = DType::bf16};
  for (Index step = 0; step < nodes; ++step) {
    const Index node = (rank / handle.ranks_per_node - step + nodes) % nodes;
    Sum part{.rounds_to = DType::bf16};
    for (const Contribution& row : rows) {
      if (row.place.rank / handle.ranks_per_node != node) continue;
      (step == 0 ? total : part).terms.push_back({row.row});
    }
    if (!part.terms.empty()) total.terms.push_back({std::move(part)});
  }
  return total;
}

/// Combines the input `from` into the output `to`. No weight is applied.
Outputs sum_rows(const Capture& capture, std::string_view from, const std::string& to) {
  const Handle handle = make_handle(capture);
  const std::vector<ConstView> received = input_matrices(capture, from, DType::bf16);
  Outputs outputs(handle.ranks);
  const std::vector<View> tokens = add_outputs(outputs, to, [&](Index rank) {
    require(received[rank].rows() <= handle.max_recv,
            fmt::format("rank {}: \"{}\" has {} rows, but max_recv is {}", rank, from,
                        received[rank].rows(), handle.max_recv));
    return Expected{{DType::bf16, {handle.plan.tokens(rank), received[0].row_size()}},
                    Expected::Rule::exact_sum};
  });
  const SumRule rule = [&](Index rank, Index /*token*/, std::vector<Contribution> rows) {
    return node_by_node(handle, rank, std::move(rows));
  };
  tokenyard::combine(handle.plan, rule, received, tokens);
  return outputs;
}

}  // namespace

Outputs dispatch(const Capture& capture) {
  const Handle handle = make_handle(capture);
  const std::vector<ConstView> weights = input_matrices(capture, "topk_weights", DType::f32);
  for (Index rank = 0; rank < handle.ranks; ++rank) {
    require(weights[rank].shape == Shape{handle.plan.tokens(rank), handle.plan.top_k},
            fmt::format(R"(rank {}: "topk_weights" is not shaped like "topk_idx")", rank));
  }
  Outputs outputs = send_rows(handle, capture, "tokens", "recv_tokens");
  for (Index rank = 0; rank < handle.ranks; ++rank) {
    add_received_routing(handle, weights, rank, outputs[rank]);
  }
  return outputs;
}

Outputs combine(const Capture& capture) { return sum_rows(capture, "expert_tokens", "tokens"); }

Outputs dispatch_backward(const Capture& capture) {
  return sum_rows(capture, "grad_recv_tokens", "grad_tokens");
}

Outputs combine_backward(const Capture& capture) {
  Outputs outputs = send_rows(make_handle(capture), capture, "grad_tokens", "grad_expert_tokens");
  // TokenSwitch returns as many rows as the forward call was given, however few.
  for (Named<Expected>& rank : outputs) rank.at("grad_expert_tokens").least_rows = 0;
  return outputs;
}

}  // namespace tokenyard::nccl_ep
