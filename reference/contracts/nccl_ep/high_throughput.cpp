#include <algorithm>
#include <bit>
#include <map>

#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/nccl_ep/nccl_ep.h"

namespace tokenyard::reference::nccl_ep {
namespace {

/// What every operation works out first, from the parameters and `topk_idx`.
struct Handle {
  ExchangeShape shape;
  Index max_recv = 0;
  bool expert_major = false;
  bool is_0_1 = false;
  Index alignment = 1;
  /// A rank sums its rows of a token, and sends one back.
  bool sums_by_rank = false;
  Plan plan = {};
};

Layout expert_major_layout(const Handle& handle, Layout flat) {
  Layout layout = by_expert(std::move(flat), handle.shape.local_experts(), handle.alignment);
  layout.copy_key = layout.segment;  // Routing is a bitmap, so a repeated id counts once.
  if (!handle.is_0_1) return layout;
  // That version deals the global token numbers out to 16 warps of 32 lanes, and numbers an
  // expert's rows lane by lane.
  const Index max_tokens = handle.shape.tokens_per_rank;
  const Index per_warp = divide_up(handle.shape.ranks * max_tokens, 16);
  layout.order_key = [=](const Slot& slot, const Target&) {
    const Index global = slot.rank * max_tokens + slot.token;
    return global / per_warp * 32 + global % per_warp % 32;
  };
  return layout;
}

Handle make_handle(Call& call) {
  const Index local_experts = read_local_experts(call);
  Handle handle{{.ranks = call.ranks(),
                 .ranks_per_domain = read_node_size(call),
                 .experts = local_experts * call.ranks(),
                 .tokens_per_rank = call.integer("max_tokens", 1, max_width)},
                call.integer("max_recv", 1, INT32_MAX),
                call.choice("layout", {"flat", "expert_major"}) == "expert_major",
                is_version_0_1(call)};
  Layout layout = by_rank(call.ranks(), local_experts);
  if (handle.expert_major) {
    handle.alignment = call.integer("alignment", 1, max_width, 1);
    require(std::has_single_bit<std::uint64_t>(handle.alignment),
            "the alignment must be a power of two, not {}", handle.alignment);
    handle.sums_by_rank = !call.flag("nvlink_dup", false) && !handle.is_0_1;
    layout = expert_major_layout(handle, layout);
  }
  handle.plan = plan_rows(call, read_ids(call, handle.shape.tokens_per_rank), layout);
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    require(call.size("n", rank) <= handle.max_recv,
            "rank {} receives {} rows, but max_recv is {} and no token is dropped", rank,
            call.size("n", rank), handle.max_recv);
  }
  return handle;
}

/// Tokens, or received rows.
Views read_rows(Call& call, const Handle& handle, std::string_view name, const char* rows) {
  Views views = call.inputs(name, wide_floats, {rows, "H"});
  ExchangeShape shape = handle.shape;
  shape.top_k = call.size("K");
  shape.hidden = call.size("H");
  shape.max_recv = handle.max_recv;
  shape.dispatch_dtype = shape.combine_dtype = views[0].dtype;
  warn_of_limits(call, high_throughput_requirements(shape, handle.expert_major));
  return views;
}

/// An output has up to `max_recv` rows, of which version 0.1 fills the spare ones with one byte.
void add_spare_rows(Call& call, const Handle& handle, const std::string& name, std::byte filler) {
  if (!handle.is_0_1) {
    call.amend(name, [&](Expected& rows, Index) { rows.max_rows = handle.max_recv; });
    return;
  }
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    const Tensor rows = std::move(call.expected(rank, name).tensor);
    Shape shape = rows.shape();
    shape[0] = handle.max_recv;
    const View full =
        call.output(rank, name, {.tensor = {rows.dtype(), shape}, .min_rows = rows.shape()[0]})
            .tensor.view();
    std::fill(std::ranges::copy(rows.view().bytes(), full.data).out,
              full.data + full.bytes().size(), filler);
  }
}

/// The distinct local experts that a row is for, ascending, each with the slots that name it.
std::map<Index, std::vector<Index>> experts_of(const Plan& plan, Place place, Slot slot) {
  std::map<Index, std::vector<Index>> experts;
  for (slot.k = 0; slot.k < plan.top_k; ++slot.k) {
    if (plan.places(slot.rank, slot.token)[slot.k] != place) continue;
    experts[plan.local_expert(slot)].push_back(plan.cell(slot));
  }
  return experts;
}

/// A row's ids and weights are packed to the left, so top-k positions are lost.
void add_received_routing(Call& call, const Handle& handle) {
  const Plan& plan = handle.plan;
  const Views sent = call.inputs("topk_weights", {DType::f32}, {"t", "K"});
  const Index width = handle.expert_major ? 1 : plan.top_k;
  const std::vector<View> weights = call.outputs(
      "recv_topk_weights", DType::f32, handle.expert_major ? Extents{"n"} : Extents{"n", "K"});
  std::vector<std::vector<Index>> ids(call.ranks());
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    const std::optional<ConstView> seen = call.seen(rank, "recv_topk_weights", DType::f32);
    ids[rank].assign(plan.received_rows(rank) * width, -1);
    plan.for_each_row(rank, [&](Index row, const Slot& source) {
      Index cell = row * width;
      for (const auto& [expert, slots] : experts_of(plan, {rank, row}, source)) {
        // Of an id that is repeated, any weight may arrive.
        const auto arrived = std::ranges::find_if(slots, [&](Index slot) {
          return seen && cell < seen->size() &&
                 code_at(*seen, cell) == code_at(sent[source.rank], slot);
        });
        const Index slot = arrived != slots.end()
                               ? *arrived
                               : slots[call.arbitrary_choice(std::ssize(slots), rank, cell)];
        weights[rank].as<float>()[cell] = sent[source.rank].as<float>()[slot];
        ids[rank][cell++] = expert;
      }
    });
  }
  add_spare_rows(call, handle, "recv_topk_weights", std::byte{0});
  if (handle.expert_major) return;
  const Index local_experts = handle.shape.local_experts();
  call.integer_outputs("expert_counts", DType::i32, {local_experts},
                       [&](Index rank) { return histogram(ids[rank], local_experts); });
  call.integer_outputs("recv_topk_idx", DType::i64, {"n", "K"},
                       [&](Index rank) { return ids[rank]; });
  add_spare_rows(call, handle, "recv_topk_idx", std::byte{0xFF});
}

/// The caller picks I32 or I64.
void add_counts(Call& call, Index rank, const std::string& name, const std::vector<Index>& counts) {
  const DType dtype = call.seen(rank, name, DType::i64) ? DType::i64 : DType::i32;
  call.output(rank, name, {integer_tensor(dtype, {std::ssize(counts)}, counts)});
}

/// The token's own node adds its rows one by one, unrounded. The other nodes follow in descending,
/// wrapping order, each with one partial sum, which is rounded to cross the network.
Sum node_by_node(const Handle& handle, DType dtype, Index rank, std::vector<Contribution> rows) {
  const ExchangeShape& shape = handle.shape;
  const auto steps_back = [&](const Contribution& row) {
    const Index nodes = shape.domains();
    return (rank / shape.ranks_per_domain - row.place.rank / shape.ranks_per_domain + nodes) %
           nodes;
  };
  std::ranges::sort(rows, {}, [&](const Contribution& row) {
    return std::tuple(steps_back(row), row.place.rank, row.place.row);
  });
  const auto last_part = [&](Sum& whole, bool is_new) -> Sum& {
    if (is_new) whole.terms.push_back({Sum{.rounds_to = dtype}});
    return std::get<Sum>(whole.terms.back().value);
  };
  Sum total{.rounds_to = dtype};
  Index step = 0;
  Index holder = -1;
  for (const Contribution& row : rows) {
    const bool is_new_node = std::exchange(step, steps_back(row)) != steps_back(row);
    const bool is_new_rank = std::exchange(holder, row.place.rank) != row.place.rank;
    Sum& node = step == 0 ? total : last_part(total, is_new_node);
    (handle.sums_by_rank ? last_part(node, is_new_rank) : node).terms.push_back({row.row});
  }
  return total;
}

/// Combines the input `from` into the output `to`. No weight is applied.
void sum_back(Call& call, const Handle& handle, std::string_view from, const std::string& to) {
  const Views received = read_rows(call, handle, from, "m");
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    require(received[rank].rows() <= handle.max_recv,
            "rank {}: \"{}\" has {} rows, but max_recv is {}", rank, from, received[rank].rows(),
            handle.max_recv);
  }
  const SumRule rule = [&](Index rank, Index /*token*/, std::vector<Contribution> rows) {
    return node_by_node(handle, received[0].dtype, rank, std::move(rows));
  };
  sum_rows(call, handle.plan, rule, to, received);
}

}  // namespace

void dispatch(Call& call) {
  const Handle handle = make_handle(call);
  send_rows(call, handle.plan, "recv_tokens", read_rows(call, handle, "tokens", "t"));
  add_received_routing(call, handle);
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    call.expected(rank, "recv_tokens").max_rows = handle.max_recv;
    add_counts(call, rank, "recv_total", {call.size("n", rank)});
    if (!handle.expert_major) continue;
    add_counts(call, rank, "expert_counts", segment_rows(handle.plan, rank, handle.alignment));
    std::vector<Index> offsets(handle.shape.local_experts());
    std::ranges::transform(handle.plan.ranks[rank].segments, offsets.begin(), &Segment::start);
    add_counts(call, rank, "expert_offsets", offsets);
  }
}

void combine(Call& call) { sum_back(call, make_handle(call), "expert_tokens", "tokens"); }

void dispatch_backward(Call& call) {
  const Handle handle = make_handle(call);
  sum_back(call, handle, "grad_recv_tokens", "grad_tokens");
  if (!call.has("grad_recv_topk_weights")) return;
  const Views packed = call.inputs("grad_recv_topk_weights", {DType::f32},
                                   handle.expert_major ? Extents{"m"} : Extents{"m", "K"});
  const std::vector<View> gradients = call.outputs("grad_topk_weights", DType::f32, {"t", "K"});
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    call.expected(rank, "grad_topk_weights").any_nan = true;
    handle.plan.for_each_row(rank, [&](Index row, const Slot& source) {
      const float* entry = packed[rank].row(row).as<float>().data();
      for (const auto& [expert, slots] : experts_of(handle.plan, {rank, row}, source)) {
        for (const Index slot : slots) gradients[source.rank].as<float>()[slot] += *entry;
        ++entry;
      }
    });
  }
}

void combine_backward(Call& call) {
  const Handle handle = make_handle(call);
  send_rows(call, handle.plan, "grad_expert_tokens", read_rows(call, handle, "grad_tokens", "t"));
  // TokenSwitch returns as many rows as the forward call was given, however few.
  call.amend("grad_expert_tokens", [&](Expected& rows, Index) {
    rows.min_rows = 0;
    rows.max_rows = handle.max_recv;
  });
}

}  // namespace tokenyard::reference::nccl_ep
