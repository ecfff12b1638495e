// V1's low-latency mode. An expert's rows come in one run for each sender; the runs, and the rows
// within each, are in any order.
#include "reference/contracts/low_latency.h"

#include <algorithm>

#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/deepep/deepep.h"

namespace tokenyard::reference::deepep {
namespace {

struct LowLatencyHandle {
  Index local_experts;
  Index max_tokens;
  Index room;
  Layout layout;
  Routing routing;
};

/// With more, which takes repeated ids, the kernel writes over the next sender's rows.
void require_room_for_each_sender(const Routing& routing, Index experts, Index max_tokens) {
  for (Index rank = 0; rank < std::ssize(routing.ranks); ++rank) {
    const std::vector<Index> counts = histogram(routing.ranks[rank].ids, experts);
    const auto most = std::ranges::max_element(counts);
    require(*most <= max_tokens,
            "rank {} names expert {} in {} slots, but has room there for max_tokens = {} rows",
            rank, most - counts.begin(), *most, max_tokens);
  }
}

LowLatencyHandle low_latency_handle(Call& call) {
  const Index local_experts = read_local_experts(call);
  const Index max_tokens = call.integer("max_tokens", 1, max_width);
  const Index room = call.ranks() * max_tokens;
  Routing routing = read_routing(call, "topk_idx", DType::i64, max_tokens);
  require_room_for_each_sender(routing, local_experts * call.ranks(), max_tokens);
  return {local_experts, max_tokens, room,
          with_room(by_expert(read_layout(call), local_experts), room), std::move(routing)};
}

/// An entry of `layout_range`.
Segment unpack(Index range) { return {range >> 32, range & 0xFFFFFFFF}; }

/// A sender without rows may have any start, so that is taken from `seen`.
std::vector<Index> sender_runs(const LowLatencyHandle& handle, const Plan& plan, Index rank,
                               std::vector<Index> seen) {
  for (Index& range : seen) range &= ~Index{0xFFFFFFFF};
  plan.for_each_row(rank, [&](Index row, const Slot& slot) {
    Index& range = seen[row / handle.room * std::ssize(plan.ranks) + slot.rank];
    range = unpack(range).rows == 0 ? ((row % handle.room) << 32) + 1 : range + 1;
  });
  return seen;
}

void add_weights_and_senders(Call& call, const Plan& plan, std::vector<std::string>& names) {
  send_slots(call, plan, names.emplace_back("recv_topk_weights"),
             call.inputs("topk_weights", {DType::f32}, {"t", "K"}));
  call.integer_outputs(names.emplace_back("recv_rank_info"), DType::i32, {"n"}, [&](Index rank) {
    std::vector<Index> senders(plan.received_rows(rank));
    plan.for_each_row(rank, [&](Index row, const Slot& slot) { senders[row] = slot.rank; });
    return senders;
  });
}

void add_plain_or_fp8_rows(Call& call, const Plan& plan, const Views& x,
                           std::vector<std::string>& names) {
  const bool is_fp8 = call.flag("use_fp8");
  const bool round_scale = call.flag("round_scale", false);
  const bool packed = call.flag("use_ue8m0", false);
  names.emplace_back("recv_x");
  if (is_fp8) {
    names.emplace_back("recv_sf");
    require(round_scale || !packed, "use_ue8m0 needs round_scale");
    send_fp8_rows(call, plan, x, round_scale, packed, "recv_x", "recv_sf");
  } else {
    send_rows(call, plan, "recv_x", x);
  }
}

void dispatch_in_runs(Call& call, bool is_nvfp4) {
  LowLatencyHandle handle = low_latency_handle(call);
  const Index ranks = call.ranks();
  const Views x = call.inputs("x", {DType::bf16}, {"t", "H"});
  warn_of_limits(call, low_latency_requirements(shape_of(call, ranks, handle.max_tokens)));
  const auto seen_runs = [&](Index rank) {
    return call.seen(rank, "layout_range", DType::i64, {handle.local_experts, ranks});
  };
  handle.layout.order_key = [&](const Slot& slot, const Target& target) -> Index {
    const std::optional<ConstView> runs = seen_runs(target.rank);
    const Index run = target.local_expert * ranks + slot.rank;
    if (runs) return unpack(runs->as<Index>()[run]).start;
    const Index place = call.arbitrary_choice(max_width, -1 - target.rank, run) * ranks + slot.rank;
    return place * max_width + call.arbitrary_choice(max_width, run, slot.token);
  };
  Plan plan = plan_rows(call, handle.routing, handle.layout);

  std::vector<std::string> names = {"src_info"};
  if (call.has("topk_weights")) add_weights_and_senders(call, plan, names);
  if (is_nvfp4) {
    names.insert(names.end(), {"recv_x", "recv_sf"});
    send_nvfp4_rows(call, plan, x);
  } else {
    add_plain_or_fp8_rows(call, plan, x, names);
  }
  call.integer_outputs("src_info", DType::i32, {"n"},
                       [&](Index rank) { return token_numbers(plan, rank, 0); });
  call.integer_outputs("recv_count", DType::i32, {handle.local_experts},
                       [&](Index rank) { return segment_rows(plan, rank); });
  call.integer_outputs("layout_range", DType::i64, {handle.local_experts, ranks}, [&](Index rank) {
    const std::optional<ConstView> runs = seen_runs(rank);
    return sender_runs(
        handle, plan, rank,
        runs ? load_integers(*runs) : std::vector<Index>(handle.local_experts * ranks));
  });
  for (Index rank = 0; rank < ranks; ++rank) {
    // Equal rows of two senders cannot be told apart, so without the runs any order must pass.
    follow_outputs(call, plan, rank, names, seen_runs(rank) ? RowKind(&Slot::rank) : RowKind());
  }
  if (!seen_runs(0) && call.was_returned(0, "recv_x")) {
    call.warn("without layout_range, it is not checked that each sender's rows are adjacent");
  }
  for (const std::string& name : names) split_segments(call, plan, name);
  if (is_nvfp4) follow_nvfp4_roundings(call, plan, x);
}

}  // namespace

void ll_dispatch(Call& call) { dispatch_in_runs(call, false); }

void nvfp4_ll_dispatch(Call& call) { dispatch_in_runs(call, true); }

void ll_combine(Call& call) {
  require(!call.flag("use_logfmt", false), "use_logfmt is not modelled");
  const LowLatencyHandle handle = low_latency_handle(call);
  const Index ranks = call.ranks();
  const Views x = call.inputs("x", {DType::bf16}, {handle.local_experts, handle.room, "H"});
  const Views tokens = call.inputs("src_info", {DType::i32}, {handle.local_experts, handle.room});
  const Views runs = call.inputs("layout_range", {DType::i64}, {handle.local_experts, ranks});
  warn_of_limits(call, low_latency_requirements(shape_of(call, ranks, handle.max_tokens)));
  Plan plan = make_plan(handle.routing, handle.layout);
  for (Index rank = 0; rank < ranks; ++rank) {
    std::vector<std::optional<RowLabel>> labels(tokens[rank].size());
    for (Index entry = 0; entry < runs[rank].size(); ++entry) {
      const Segment run = unpack(runs[rank].as<Index>()[entry]);
      const Index first = entry / ranks * handle.room;
      for (Index row = run.start; row < run.start + run.rows; ++row) {
        require(row >= 0 && row < handle.room && !labels[first + row],
                "rank {}: row {}, column {} of \"layout_range\" overlaps another run or leaves the "
                "expert's {} rows",
                rank, entry / ranks, entry % ranks, handle.room);
        labels[first + row] = {entry, tokens[rank].as<std::int32_t>()[first + row]};
      }
    }
    const auto label_of = [&](const Slot& slot) -> RowLabel {
      return {plan.local_expert(slot) * ranks + slot.rank, slot.token};
    };
    place_rows(plan, rank, labels, label_of, "src_info");
  }
  sum_weighted_rows(call, plan, "combined_x", joined_segments(x));
}

}  // namespace tokenyard::reference::deepep
