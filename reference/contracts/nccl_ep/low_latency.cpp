#include "reference/contracts/low_latency.h"

#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/nccl_ep/nccl_ep.h"

namespace tokenyard::reference::nccl_ep {
namespace {

/// Rows arrive in lists, one for each local expert or for each sender, in any order within a list.
struct LowLatencyHandle {
  bool expert_major;
  Index max_tokens;
  Index lists;
  Index room;
  Plan plan;
};

LowLatencyHandle low_latency_handle(Call& call) {
  const Index local_experts = read_local_experts(call);
  const Index max_tokens = call.integer("max_tokens", 1, max_width);
  const bool expert_major = call.choice("layout", {"expert_major", "rank_major"}) == "expert_major";
  // These two change no bit.
  call.integer("ranks_per_node", 1, max_capture_ranks, 1);
  is_version_0_1(call);
  const Layout packed = by_rank(call.ranks(), local_experts);
  const Layout lists =
      expert_major ? by_expert(packed, local_experts) : by_sender(packed, call.ranks());
  const Index room = expert_major ? call.ranks() * max_tokens : max_tokens;
  return {expert_major, max_tokens, lists.segments, room,
          plan_rows(call, read_ids(call, max_tokens), with_room(lists, room))};
}

void check_limits(Call& call, const LowLatencyHandle& handle, DType dtype) {
  warn_of_limits(call, low_latency_requirements({.ranks = call.ranks(),
                                                 .experts = read_local_experts(call) * call.ranks(),
                                                 .top_k = call.size("K"),
                                                 .hidden = call.size("H"),
                                                 .tokens_per_rank = handle.max_tokens,
                                                 .dispatch_dtype = dtype},
                                                handle.expert_major));
}

}  // namespace

void ll_dispatch(Call& call) {
  LowLatencyHandle handle = low_latency_handle(call);
  Plan& plan = handle.plan;
  const bool fp8 = call.flag("fp8", false);
  const Views tokens = call.inputs("tokens", fp8 ? DTypes{DType::bf16} : wide_floats, {"t", "H"});
  const bool round_scales = call.flag("round_scales", false);
  check_limits(call, handle, tokens[0].dtype);
  std::vector<std::string> names = {"recv_tokens"};
  if (fp8) {
    send_fp8_rows(call, plan, tokens, round_scales, false, "recv_tokens", "recv_scales");
    names.emplace_back("recv_scales");
  } else {
    send_rows(call, plan, "recv_tokens", tokens);
  }
  if (handle.expert_major) {
    require(!call.has("topk_weights"), "with the layout expert_major, dispatch takes no weights");
  } else {
    send_rows(call, plan, "recv_topk_weights",
              call.inputs("topk_weights", {DType::f32}, {"t", "K"}));
    call.integer_outputs("recv_topk_idx", DType::i32, {"n", "K"},
                         [&](Index rank) { return received_experts(plan, rank); });
    names.insert(names.end(), {"recv_topk_weights", "recv_topk_idx"});
  }
  call.integer_outputs(handle.expert_major ? "expert_counts" : "src_rank_counts", DType::i32,
                       {handle.lists}, [&](Index rank) { return segment_rows(plan, rank); });
  for (Index rank = 0; rank < call.ranks(); ++rank) follow_outputs(call, plan, rank, names);
  for (const std::string& name : names) split_segments(call, plan, name);
}

void ll_combine(Call& call) {
  LowLatencyHandle handle = low_latency_handle(call);
  Plan& plan = handle.plan;
  const Views received =
      joined_segments(call.inputs("expert_tokens", wide_floats, {handle.lists, handle.room, "H"}));
  const Views sources = call.inputs("recv_src", {DType::i32}, {handle.lists, handle.room});
  check_limits(call, handle, received[0].dtype);
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    std::vector<std::optional<RowLabel>> labels;
    for (const Index global : load_integers(sources[rank])) {
      const RowLabel label{std::ssize(labels) / handle.room, global};
      labels.push_back(global < 0 ? std::nullopt : std::optional(label));
    }
    const auto label_of = [&](const Slot& slot) -> RowLabel {
      return {handle.expert_major ? plan.local_expert(slot) : slot.rank,
              slot.rank * handle.max_tokens + slot.token};
    };
    place_rows(plan, rank, labels, label_of, "recv_src");
  }
  if (handle.expert_major) {
    sum_weighted_rows(call, plan, "tokens", received);
  } else {
    sum_rows(call, plan, in_slot_order(received[0].dtype), "tokens", received);
  }
}

}  // namespace tokenyard::reference::nccl_ep
