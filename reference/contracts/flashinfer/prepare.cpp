// The two ways to the index arrays: `prepare`, or an all-gather and the three local steps.
#include <algorithm>

#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/flashinfer/flashinfer.h"
#include "reference/contracts/rows.h"
#include "reference/exchange/collectives.h"

namespace tokenyard::reference::flashinfer {
namespace {

/// An id goes to the rank that C's division names, so a small negative one goes to rank 0.
Layout by_slot(Index ranks, Index slots_per_rank) {
  const auto target = [=](Index id) -> std::optional<Target> {
    const Index rank = id / slots_per_rank;
    if (rank < 0 || rank >= ranks) return std::nullopt;
    return Target{rank, 0};
  };
  return by_sender({.target = target}, ranks);
}

/// A list of `length` entries that ends in -1, or in anything if `tail_is_open`.
void add_list(Call& call, Index rank, const std::string& name, std::span<const Index> entries,
              Index length, bool tail_is_open) {
  Expected& list = call.output(rank, name, {Tensor(DType::i32, {length})});
  std::ranges::fill(list.tensor.view().as<std::int32_t>(), -1);
  store_integers(entries, list.tensor.view().slice(0, std::ssize(entries)));
  if (tail_is_open) list.leave_rows_open(std::ssize(entries), length - std::ssize(entries));
}

Index send_list_length(Call& call) {
  return read_max_tokens(call) * std::max(call.ranks(), read_top_k(call));
}

std::vector<Index> sent_counts(const Plan& plan, Index rank) {
  std::vector<Index> counts(plan.ranks.size());
  std::ranges::transform(plan.ranks, counts.begin(),
                         [&](const RankPlan& receiver) { return receiver.segments[rank].rows; });
  return counts;
}

void add_index_arrays(Call& call, const Plan& plan, bool tail_is_open) {
  const Index ranks = call.ranks();
  call.integer_outputs("send_cumsum", DType::i32, {ranks},
                       [&](Index rank) { return running_totals(sent_counts(plan, rank)); });
  call.integer_outputs("recv_cumsum", DType::i32, {ranks},
                       [&](Index rank) { return running_totals(segment_rows(plan, rank)); });
  std::vector<std::vector<Index>> tokens(ranks);
  std::vector<std::vector<Index>> first_slots(ranks);
  for (Index rank = 0; rank < ranks; ++rank) {
    std::vector<Index> rows;
    plan.for_each_row(rank, [&](Index row, const Slot& slot) {
      rows.push_back(row);
      tokens[slot.rank].push_back(slot.token);
      first_slots[slot.rank].push_back(plan.cell(slot));
    });
    add_list(call, rank, "recv_indices", rows, ranks * read_max_tokens(call), tail_is_open);
  }
  for (Index rank = 0; rank < ranks; ++rank) {
    add_list(call, rank, "send_indices", tokens[rank], send_list_length(call), tail_is_open);
    add_list(call, rank, "backward_indices", first_slots[rank], send_list_length(call),
             tail_is_open);
  }
}

/// As planned, and as seen.
using Evidence = std::pair<Tensor, Tensor>;

/// For each receiver's rows, their entries in the senders' list `name`; 0 where that was not seen.
std::vector<Evidence> listed_by_senders(Call& call, const Plan& plan, std::string_view name,
                                        const std::function<Index(const Slot&)>& entry_of) {
  std::vector<std::optional<ConstView>> lists(call.ranks());
  for (Index sender = 0; sender < call.ranks(); ++sender) {
    lists[sender] = call.seen(sender, name, DType::i32, {send_list_length(call)});
  }
  std::vector<Index> next(call.ranks());
  std::vector<Evidence> all(call.ranks());
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    std::vector<Index> planned;
    std::vector<Index> seen;
    plan.for_each_row(rank, [&](Index, const Slot& slot) {
      const std::optional<ConstView>& list = lists[slot.rank];
      planned.push_back(list ? entry_of(slot) : 0);
      seen.push_back(list ? list->as<std::int32_t>()[next[slot.rank]++] : 0);
    });
    const Shape shape = {plan.received_rows(rank)};
    all[rank] = {integer_tensor(DType::i32, shape, planned),
                 integer_tensor(DType::i32, shape, seen)};
  }
  return all;
}

/// The outputs `local_expert_ids` and, with `scales`, `local_scales`.
void add_local_routing(Call& call, const Plan& plan, const Views& ids, const Views& scales,
                       Index slots) {
  const Index room = call.ranks() * read_max_tokens(call);
  const std::vector<View> local_ids = call.outputs("local_expert_ids", DType::i32, {room, "K"});
  dispatch(plan, ids, local_ids);
  if (!scales.empty())
    dispatch(plan, scales, call.outputs("local_scales", DType::f32, {room, "K"}));
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    const std::vector<Index> experts = received_experts(plan, rank);
    const std::span<std::int32_t> own = local_ids[rank].as<std::int32_t>();
    for (Index cell = 0; cell < std::ssize(own); ++cell) {
      if (cell >= std::ssize(experts) || experts[cell] < 0)
        own[cell] = static_cast<std::int32_t>(slots);
    }
    if (scales.empty()) continue;
    Expected& weights = call.expected(rank, "local_scales");
    weights.leave_rows_open(plan.received_rows(rank), room - plan.received_rows(rank));
    for (Index cell = 0; cell < std::ssize(experts); ++cell) {
      if (experts[cell] < 0) weights.unspecified.push_back({cell, 1});
    }
  }
}

/// Unspecified scales must not decide which row is which.
Tensor own_scales(const ConstView& scales, const ConstView& ids, Index slots) {
  Tensor own(scales);
  for (Index cell = 0; cell < ids.size(); ++cell) {
    if (ids.as<std::int32_t>()[cell] == slots) own.view().as<float>()[cell] = 0;
  }
  return own;
}

/// A token takes its place in a sender's list by an atomic add.
void follow_senders(Call& call, Plan& plan, Index slots, bool has_scales) {
  const auto tokens = listed_by_senders(call, plan, "send_indices", &Slot::token);
  const auto first_slots = listed_by_senders(call, plan, "backward_indices",
                                             [&](const Slot& slot) { return plan.cell(slot); });
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    std::vector<Evidence> all = {tokens[rank], first_slots[rank]};
    const ConstView ids = call.expected(rank, "local_expert_ids").tensor.view();
    const auto seen_ids = call.seen(rank, "local_expert_ids", DType::i32, ids.shape);
    const auto seen_scales = call.seen(rank, "local_scales", DType::f32, ids.shape);
    if (seen_ids) all.emplace_back(ids, *seen_ids);
    if (has_scales && seen_scales) {
      const ConstView scales = call.expected(rank, "local_scales").tensor.view();
      all.emplace_back(own_scales(scales, ids, slots),
                       own_scales(*seen_scales, seen_ids.value_or(ids), slots));
      if (!seen_ids) all.emplace_back(scales, *seen_scales);
    }
    std::vector<RowEvidence> evidence;
    evidence.reserve(all.size());
    for (auto& [planned, seen] : all) evidence.push_back({planned.view(), seen.view()});
    follow_order(plan, rank, evidence);
  }
}

}  // namespace

Index read_max_tokens(Call& call) { return call.integer("max_token_count_per_rank", 1, max_width); }

Index read_top_k(Call& call) { return call.integer("top_k", 1, max_capture_top_k); }

void target_rank(Call& call) {
  const Index experts = call.integer("expert_count", 1, max_capture_experts);
  const Index ranks = call.integer("ep_size", 1, max_capture_experts);
  require(experts % ranks == 0, "{} experts do not divide among {} ranks", experts, ranks);
  const ConstView given =
      call.input("token_selected_experts", {DType::i32, DType::i64}, {"t", "K"});
  std::vector<Index> ids = load_integers(given);
  const Index local_experts = experts / ranks;
  for (Index& id : ids) id = id / local_experts - (id % local_experts < 0 ? 1 : 0);  // The floor.
  call.output(0, "target_rank_ids", {integer_tensor(given.dtype, given.shape, ids)});
}

void prepare_indices(Call& call) {
  const Index ranks = call.ranks();
  const Index max_tokens = read_max_tokens(call);
  Routing routing{read_top_k(call), {}};
  gathered_limits(ranks, call.integer("expert_count", 1, max_capture_experts), routing.top_k)
      .enforce();
  const bool counted = call.has("token_count_cumsum");
  const ConstView targets = call.input("gathered_target_rank_ids", {DType::i32},
                                       {counted ? Extent("g") : ranks * max_tokens, routing.top_k});
  std::vector<Index> starts = running_totals(std::vector(ranks, max_tokens));
  starts.insert(starts.begin(), 0);
  if (counted) {
    starts = part_starts(call.input("token_count_cumsum", {DType::i32}, {ranks}), targets.rows(),
                         "\"token_count_cumsum\"");
  }
  for (Index rank = 0; rank < ranks; ++rank) {
    const Index tokens = starts[rank + 1] - starts[rank];
    require(tokens <= max_tokens, "rank {} has {} tokens, but the most allowed is {}", rank, tokens,
            max_tokens);
    routing.ranks.push_back({load_integers(targets.slice(starts[rank], tokens)), {}});
  }
  const Plan plan = make_plan(routing, by_slot(ranks, 1));
  add_index_arrays(call, plan, false);
  for (Index rank = 0; rank < ranks; ++rank) {
    std::vector<Index> rows;
    plan.for_each_row(
        rank, [&](Index, const Slot& slot) { rows.push_back(starts[slot.rank] + slot.token); });
    add_list(call, rank, "local_gather_indices", rows, ranks * max_tokens, false);
  }
}

void local_gather(Call& call) {
  const Index room = call.ranks() * read_max_tokens(call);
  const Index experts = call.integer("expert_count", 1, max_capture_experts);
  const Index top_k = read_top_k(call);
  gathered_limits(call.ranks(), experts, top_k).enforce();
  const ConstView ids = call.input("gathered_expert_ids", {DType::i32}, {"g", top_k});
  const ConstView scales = call.input("gathered_scales", {DType::f32}, {"g", top_k});
  const Views cumsums = call.inputs("recv_cumsum", {DType::i32}, {call.ranks()});
  const Views indices = call.inputs("local_gather_indices", {DType::i32}, {room});
  const std::vector<View> local_ids = call.outputs("local_expert_ids", DType::i32, {room, top_k});
  const std::vector<View> local_scales = call.outputs("local_scales", DType::f32, {room, top_k});
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    std::ranges::fill(local_ids[rank].as<std::int32_t>(), static_cast<std::int32_t>(experts));
    const Index rows =
        part_starts(cumsums[rank], room, fmt::format("rank {}: \"recv_cumsum\"", rank)).back();
    for (Index row = 0; row < rows; ++row) {
      const Index from = indices[rank].as<std::int32_t>()[row];
      require(from >= 0 && from < ids.rows(),
              "rank {}: element {} of \"local_gather_indices\" is {}, but {} rows were gathered",
              rank, row, from, ids.rows());
      std::ranges::copy(ids.row(from).bytes(), local_ids[rank].row(row).data);
      std::ranges::copy(scales.row(from).bytes(), local_scales[rank].row(row).data);
    }
  }
}

void prepare(Call& call) {
  const Index ranks = call.ranks();
  const Index experts = call.integer("expert_count", 1, max_capture_experts);
  const Index slots = call.integer("slot_count", 1, max_capture_experts);
  prepare_limits(ranks, experts, slots, read_top_k(call)).enforce();
  const Views ids = call.inputs("expert_ids", {DType::i32}, {"t", read_top_k(call)});
  const Routing routing = read_routing(call, "expert_ids", DType::i32, read_max_tokens(call));
  const Views scales =
      call.has("scales") ? call.inputs("scales", {DType::f32}, {"t", "K"}) : Views();
  Layout layout = by_slot(ranks, slots / ranks);
  layout.order_key = [&](const Slot& slot, const Target& target) {
    return call.arbitrary_choice(max_width, slot.rank * ranks + target.rank, slot.token);
  };
  Plan plan = make_plan(routing, layout);
  // Once to have rows to match with those seen, and again in the order that this gives.
  add_local_routing(call, plan, ids, scales, slots);
  follow_senders(call, plan, slots, !scales.empty());
  add_local_routing(call, plan, ids, scales, slots);
  add_index_arrays(call, plan, true);
  if (!scales.empty() && !call.was_returned(0, "local_expert_ids") &&
      !call.was_returned(0, "send_indices")) {
    call.amend("local_scales", [](Expected& own, Index) { own.missing_witness = "send_indices"; });
  }

  if (!call.has("expert_statics")) return;
  const Views statics = call.inputs("expert_statics", {DType::i32}, {experts});
  allgather(statics, call.outputs("gathered_expert_statics", DType::i32, {ranks, experts}));
}

}  // namespace tokenyard::reference::flashinfer
