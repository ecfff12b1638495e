// The exact operations: counts, and the two permutations around the all-to-all.

#include "core/number.h"
#include "reference/contracts/mindspeed/mindspeed.h"
#include "reference/contracts/rows.h"
#include "reference/routing/ranking.h"

namespace tokenyard::reference::mindspeed {
namespace {

/// Upstream counts with a histogram over the closed range, so the id `experts` is the last expert.
Index expert_of(Index id, Index experts) { return id == experts ? id - 1 : id; }

}  // namespace

void balance(std::span<Index> ids, Index experts) {
  for (Index slot = 0; slot < std::ssize(ids); ++slot) ids[slot] = slot % experts;
}

Plan plan_slots(Call& call, const Routing& routing) {
  const Index local_experts = read_local_experts(call);
  const Index experts = local_experts * call.ranks();
  Layout layout = by_expert(by_rank(call.ranks(), local_experts, 0), local_experts);
  layout.target = [=, plain = layout.target](Index id) { return plain(expert_of(id, experts)); };
  layout.order_key = [&](const Slot& slot, const Target&) {
    const Index id = routing.ranks[slot.rank].ids[slot.token * routing.top_k + slot.k];
    return 2 * slot.rank + (id == experts ? 1 : 0);
  };
  return plan_rows(call, routing, layout);
}

void force_balance(Call& call) {
  const ConstView given = call.input("selected_experts", {DType::i64}, {"t", "K"});
  balance(call.outputs("selected_experts", given.dtype, {"t", "K"})[0].as<Index>(),
          call.integer("num_experts", 1, max_capture_experts));
}

void preprocess(Call& call) {
  const Index ranks = call.ranks();
  const Index local_experts = read_local_experts(call);
  const Index experts = local_experts * ranks;
  const std::vector<View> sent = call.outputs("input_splits", DType::i64, {ranks});
  const std::vector<View> received = call.outputs("output_splits", DType::i64, {ranks});
  const std::vector<View> counts = call.outputs("recv_counts", DType::i64, {ranks, local_experts});
  const std::vector<View> loads = call.outputs("tokens_per_expert", DType::i64, {local_experts});
  const Routing routing = read_routing(call, "selected_experts");
  for (Index sender = 0; sender < ranks; ++sender) {
    for (const Index id : routing.ranks[sender].ids) {
      if (id < 0 || id > experts) continue;
      const Index rank = expert_of(id, experts) / local_experts;
      const Index local = expert_of(id, experts) % local_experts;
      ++sent[sender].as<Index>()[rank];
      ++received[rank].as<Index>()[sender];
      ++counts[rank].as<Index>()[sender * local_experts + local];
      ++loads[rank].as<Index>()[local];
    }
  }
}

void dispatch(Call& call) {
  const Routing routing = read_routing(call, "selected_experts");
  const Plan plan = plan_slots(call, routing);
  send_rows(call, plan, "expert_input", call.inputs("hidden_states", wide_floats, {"t", "H"}));
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    const std::vector<Index> order = ascending<Index>(routing.ranks[rank].ids);
    call.output(rank, "unpermute_indices",
                {integer_tensor(DType::i32, {std::ssize(order)}, ascending<Index>(order))});
    // Rows arrive by sender, and each sender's are already in the order that they end up in.
    std::vector<Index> senders;
    plan.for_each_row(rank, [&](Index, const Slot& slot) { senders.push_back(slot.rank); });
    const std::string name = "post_dispatch_unpermute_indices";
    if (senders.empty() && !call.seen(rank, name, DType::i32)) continue;
    call.output(rank, name,
                {integer_tensor(DType::i32, {std::ssize(senders)}, ascending<Index>(senders))});
  }
}

}  // namespace tokenyard::reference::mindspeed
