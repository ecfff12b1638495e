// V1's normal mode, in which nothing varies from run to run.
#include <algorithm>

#include "core/require.h"
#include "reference/contracts/deepep/deepep.h"

namespace tokenyard::reference::deepep {
namespace {

constexpr Index node_size = 8;

Routing read_v1_routing(Call& call) {
  require(call.ranks() <= node_size || call.ranks() % node_size == 0,
          "{} ranks do not make whole nodes of {}", call.ranks(), node_size);
  return read_routing(call, "topk_idx");
}

/// [tokens, targets]: whether a token has an expert in each run of `experts` experts.
std::vector<Index> reached(const Routing& routing, Index rank, Index experts, Index targets) {
  std::vector<Index> flags(routing.tokens(rank) * targets);
  const std::vector<Index>& ids = routing.ranks[rank].ids;
  for (Index slot = 0; slot < std::ssize(ids); ++slot) {
    if (ids[slot] >= 0) flags[slot / routing.top_k * targets + ids[slot] / experts] = 1;
  }
  return flags;
}

void add_token_counts(Call& call, const Routing& routing, const std::string& name,
                      Index ranks_per_target) {
  const Index experts = read_local_experts(call) * ranks_per_target;
  const Index targets = call.ranks() / ranks_per_target;
  call.integer_outputs(name, DType::i32, {targets}, [&](Index rank) {
    const std::vector<Index> flags = reached(routing, rank, experts, targets);
    std::vector<Index> counts(targets);
    for (Index i = 0; i < std::ssize(flags); ++i) counts[i % targets] += flags[i];
    return counts;
  });
}

/// Other ranks' slots get the id -1 and the weight +0.
void add_received_routing(Call& call, const Plan& plan, Index worst) {
  send_rows(call, plan, "recv_topk_weights", call.inputs("topk_weights", {DType::f32}, {"t", "K"}));
  const Extent rows = worst > 0 ? Extent(worst) : Extent("n");
  call.integer_outputs("recv_topk_idx", DType::i64, {rows, "K"}, [&](Index rank) {
    std::vector<Index> ids = received_experts(plan, rank);
    const auto weights = call.expected(rank, "recv_topk_weights").tensor.view().as<float>();
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] < 0) weights[i] = 0;
    }
    if (worst > 0) ids.resize(worst * plan.top_k, -1);
    return ids;
  });
}

/// By ascending rank. Across nodes, each node's rows are summed and rounded first.
void add_rank_by_rank(Sum& total, std::vector<Contribution> rows, bool across_nodes) {
  std::ranges::sort(rows, {}, [](const Contribution& row) { return row.place.rank; });
  Index node = -1;
  for (const Contribution& row : rows) {
    if (across_nodes && node != row.place.rank / node_size) {
      total.terms.push_back({Sum{.rounds_to = total.rounds_to}});
    }
    node = row.place.rank / node_size;
    (across_nodes ? std::get<Sum>(total.terms.back().value) : total).terms.push_back({row.row});
  }
}

}  // namespace

void layout(Call& call) {
  const Index local_experts = read_local_experts(call);
  const Index experts = local_experts * call.ranks();
  const Routing routing = read_v1_routing(call);
  make_plan(routing, read_layout(call));  // Refuses impossible ids.
  call.integer_outputs("is_token_in_rank", DType::boolean, {"t", call.ranks()}, [&](Index rank) {
    return reached(routing, rank, local_experts, call.ranks());
  });
  add_token_counts(call, routing, "num_tokens_per_rank", 1);
  if (call.ranks() > node_size)
    add_token_counts(call, routing, "num_tokens_per_rdma_rank", node_size);
  call.integer_outputs("num_tokens_per_expert", DType::i32, {experts},
                       [&](Index rank) { return histogram(routing.ranks[rank].ids, experts); });
}

void v1_dispatch(Call& call) {
  const Plan plan = plan_rows(call, read_v1_routing(call), read_layout(call));
  const Index worst = call.integer("num_worst_tokens", 0, INT32_MAX, 0);
  require(worst == 0 || call.ranks() <= node_size, "num_worst_tokens works on one node only");
  std::vector<std::string> names = send_payload(call, plan);
  warn_of_limits(call, normal_requirements(shape_of(call, node_size, 1,
                                                    call.expected(0, "recv_x").tensor.dtype())));
  if (call.has("topk_weights")) {
    add_received_routing(call, plan, worst);
    names.emplace_back("recv_topk_weights");
  }
  // With `num_worst_tokens` the host never learns the counts.
  const Index listed = worst > 0 ? 0 : read_local_experts(call);
  call.integer_outputs("num_recv_tokens_per_expert", DType::i32, {listed}, [&](Index rank) {
    std::vector<Index> counts = aligned_counts(call, plan, rank);
    counts.resize(listed);
    return counts;
  });
  if (worst > 0) set_row_count(call, names, worst, "num_worst_tokens");
}

void v1_combine(Call& call) {
  const Plan plan = plan_rows(call, read_v1_routing(call), read_layout(call));
  const Views x = call.inputs("x", {DType::bf16}, {"m", "H"});
  const std::vector<Views> biases = read_biases(call);
  const bool across_nodes = call.ranks() > node_size;
  warn_of_limits(call, normal_requirements(shape_of(call, node_size, 1)));

  const SumRule rule = [&](Index rank, Index token, std::vector<Contribution> rows) {
    // The total starts as the sum of both biases, so only two biases of -0 make it -0.
    Sum total{.rounds_to = DType::bf16,
              .start = biases.size() == 2 ? Sum::Start::first_term : Sum::Start::zero};
    for (const Views& bias : biases) total.terms.push_back({bias[rank].row(token)});
    add_rank_by_rank(total, std::move(rows), across_nodes);
    return total;
  };
  sum_rows(call, plan, rule, "combined_x", x);
  if (!call.has("topk_weights")) return;
  const SumRule unrounded = [&](Index /*rank*/, Index /*token*/, std::vector<Contribution> rows) {
    Sum total;
    add_rank_by_rank(total, std::move(rows), across_nodes);
    return total;
  };
  sum_rows(call, plan, unrounded, "combined_topk_weights",
           call.inputs("topk_weights", {DType::f32}, {"m", "K"}));
}

}  // namespace tokenyard::reference::deepep
