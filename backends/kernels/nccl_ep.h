#pragma once

#include "backends/kernels/sum.h"

namespace tokenyard::backends::TOKENYARD_SYSTEM::nccl_ep {

inline bool is_expert_major(const Call& call) {
  return param<std::string>(call.params, "layout") == "expert_major";
}

inline const Route& route_of(const Call& call) {
  if (!is_expert_major(call)) return call.route("topk_idx", {call.local_experts()});
  return call.route("topk_idx", {.local_experts = call.local_experts(),
                                 .copy = Rules::Copy::per_expert,
                                 .lists = Rules::Lists::by_expert,
                                 .alignment = call.param_or<Index>("alignment", 1)});
}

/// Padding is zero.
inline void send_padded(const Call& call, const Route& route, std::string_view from,
                        std::string_view to) {
  if (route.list_starts.back() > call.out(to).rows())
    throw std::runtime_error("more rows arrive than there is room for");
  if (route.rules.alignment > 1)
    clear(call.system, call.out(to).slice(0, route.list_starts.back()));
  call.send(route, from, to);
}

/// [arrivals, top_k]: where each slot is in its row's packed ids and weights, or -1. A flat row
/// lists its distinct local experts in ascending order, and an expert-major row has its own alone.
inline Array<Index> packed_places(const Route& route, const Array<Index>& local_ids) {
  const Array<Index> all(*route.wires.system, local_ids.size());
  Index* places = all.data();
  const Index* local = local_ids.data();
  const Index* slots = route.slots.data();
  const Index top_k = route.top_k;
  const bool flat = route.rules.copy == Rules::Copy::per_rank;
  route.wires.system->launch(all.size(), [=] TOKENYARD_KERNEL(Index cell) {
    const Index* row = local + (cell - cell % top_k);
    Index place = 0;
    for (Index k = 0; k < top_k && flat; ++k) {
      bool is_new = row[k] >= 0 && row[k] < local[cell];
      for (Index earlier = 0; earlier < k; ++earlier) is_new = is_new && row[earlier] != row[k];
      place += is_new ? 1 : 0;
    }
    const bool is_here = flat ? local[cell] >= 0 : local[cell] == row[slots[cell / top_k] % top_k];
    places[cell] = is_here ? place : -1;
  });
  return all;
}

inline void dispatch(const Call& call) {
  const Route& route = route_of(call);
  const bool flat = !is_expert_major(call);
  const Index top_k = route.top_k;
  const Index width = flat ? top_k : 1;
  send_padded(call, route, "tokens", "recv_tokens");
  const Array<float> sent = route.wires.carry(call.in("topk_weights").as<float>().data(), top_k);
  const Array<Index> local_ids = local_ids_of(route);
  const Array<Index> all_places = packed_places(route, local_ids);
  const Array<Index> packed_ids(call.system, route.wires.arrivals() * width);
  clear(call.system, call.out("recv_topk_weights"));
  const float* weights = sent.data();
  const Index* local = local_ids.data();
  const Index* places = all_places.data();
  const Index* rows = route.wires.lands_in.data();
  Index* ids = packed_ids.data();
  float* out = call.out("recv_topk_weights").as<float>().data();
  call.system.launch(packed_ids.size(), [=] TOKENYARD_KERNEL(Index i) {
    ids[i] = -1;
    for (Index cell = i / width * top_k; cell < (i / width + 1) * top_k; ++cell) {
      if (places[cell] != i % width) continue;
      ids[i] = local[cell];
      out[rows[i / width] * width + i % width] = weights[cell];
    }
  });

  std::vector<Index> counts = count_values(call.system, packed_ids, route.rules.local_experts);
  for (Index& count : counts) count = round_up(count, route.rules.alignment);
  write_integers(call.system, call.out("expert_counts"), counts);
  write_integers(call.system, call.out("recv_total"), std::vector{route.list_starts.back()});
  if (flat) {
    fill_integers(call.system, call.out("recv_topk_idx"), -1);
    land_integers(route, ids, top_k, call.out("recv_topk_idx"));
  } else {
    write_integers(call.system, call.out("expert_offsets"), route.list_starts);
  }
}

/// [received rows, top_k]: a token's first row here has all its rows here as terms, by ascending
/// expert, and its other rows have none.
inline Array<Term> terms_on_this_rank(const Route& route, SourceRows received) {
  System& system = *route.wires.system;
  const Index top_k = route.top_k;
  const Index ranks = route.rules.ranks;
  const Index count = route.wires.arrivals();
  const Array<Term> all(system, route.list_starts.back() * top_k);
  const Array<Index> all_keys(system, count);
  Term* terms = all.data();
  Index* keys = all_keys.data();
  const Index* senders = route.senders.data();
  const Index* slots = route.slots.data();
  const Index* rows = route.wires.lands_in.data();
  system.launch(all.size(), [=] TOKENYARD_KERNEL(Index i) { terms[i] = {}; });
  system.launch(count,
                [=] TOKENYARD_KERNEL(Index i) { keys[i] = slots[i] / top_k * ranks + senders[i]; });
  const Array<Index> sorted = sorted_order(system, all_keys);
  const Index* order = sorted.data();
  system.launch(count, [=] TOKENYARD_KERNEL(Index i) {
    const auto is_same_token = [&](Index other) {
      return other >= 0 && other < count && senders[order[other]] == senders[order[i]] &&
             slots[order[other]] / top_k == slots[order[i]] / top_k;
    };
    if (is_same_token(i - 1)) return;
    for (Index k = 0; is_same_token(i + k); ++k)
      terms[rows[order[i]] * top_k + k].row = received[rows[order[i + k]]];
  });
  return all;
}

/// In `expert_major` each rank first sums and rounds its own rows of a token.
inline void sum_back(const Call& call, std::string_view from, std::string_view to) {
  const Route& route = route_of(call);
  const SumRules by_node{SumRules::Order::own_node_first,
                         param<Index>(call.params, "ranks_per_node")};
  const ConstView& received = call.in(from);
  if (!is_expert_major(call)) {
    combine(route, by_node, received, call.out(to));
    return;
  }
  const Array<std::byte> bytes(call.system, route.list_starts.back() * received.row_bytes());
  const View sums{bytes.data(), received.dtype, {route.list_starts.back(), received.row_size()}};
  add_terms(call.system, terms_on_this_rank(route, {received.data, received.row_bytes()}), {},
            received.dtype, sums);
  combine(route, by_node, sums, call.out(to));
}

inline void combine(const Call& call) { sum_back(call, "expert_tokens", "tokens"); }

inline void combine_backward(const Call& call) {
  send_padded(call, route_of(call), "grad_tokens", "grad_expert_tokens");
}

/// Each row's gradients of weights are unpacked to their slots, with zeros in the others, and
/// summed.
inline void dispatch_backward(const Call& call) {
  const Route& route = route_of(call);
  sum_back(call, "grad_recv_tokens", "grad_tokens");
  if (!call.has("grad_recv_topk_weights")) return;
  const Index top_k = route.top_k;
  const Index width = call.in("grad_recv_topk_weights").row_size();
  const Array<Index> all_places = packed_places(route, local_ids_of(route));
  const Array<float> unpacked(call.system, route.list_starts.back() * top_k);
  const Index* places = all_places.data();
  const Index* rows = route.wires.lands_in.data();
  const float* packed = call.in("grad_recv_topk_weights").as<float>().data();
  float* out = unpacked.data();
  call.system.launch(all_places.size(), [=] TOKENYARD_KERNEL(Index cell) {
    const Index row = rows[cell / top_k];
    out[row * top_k + cell % top_k] = places[cell] < 0 ? 0 : packed[row * width + places[cell]];
  });
  combine(route, {},
          {reinterpret_cast<const std::byte*>(out), DType::f32, {route.list_starts.back(), top_k}},
          call.out("grad_topk_weights"));
}

inline const Route& low_latency_route(const Call& call) {
  const auto max_tokens = param<Index>(call.params, "max_tokens");
  return call.route("topk_idx", is_expert_major(call)
                                    ? Rules{call.local_experts(), Rules::Copy::per_slot,
                                            Rules::Lists::by_expert, call.group.size() * max_tokens}
                                    : Rules{call.local_experts(), Rules::Copy::per_rank,
                                            Rules::Lists::by_sender, max_tokens});
}

inline void ll_dispatch(const Call& call) {
  const Route& route = low_latency_route(call);
  if (call.param_or("fp8", false)) {
    send_fp8(route, call.in("tokens"), call.param_or("round_scales", false),
             call.out("recv_tokens"), call.out("recv_scales"));
  } else {
    call.send(route, "tokens", "recv_tokens");
  }
  write_integers(call.system, call.out(is_expert_major(call) ? "expert_counts" : "src_rank_counts"),
                 route.list_rows);
  if (is_expert_major(call)) return;
  call.send(route, "topk_weights", "recv_topk_weights", MessageTag::routing);
  land_integers(route, local_ids_of(route).data(), route.top_k, call.out("recv_topk_idx"));
}

inline void ll_combine(const Call& call) {
  const SumRules rules = is_expert_major(call)
                             ? SumRules{.weights = Reals(call.in("topk_weights")), .fuses = true}
                             : SumRules{};
  combine(low_latency_route(call), rules, call.in("expert_tokens"), call.out("tokens"));
}

inline std::vector<Served> served() {
  return {{"nccl-ep.dispatch", dispatch},
          {"nccl-ep.combine", combine},
          {"nccl-ep.dispatch_backward", dispatch_backward},
          {"nccl-ep.combine_backward", combine_backward},
          {"nccl-ep.ll_dispatch", ll_dispatch},
          {"nccl-ep.ll_combine", ll_combine}};
}

}  // namespace tokenyard::backends::TOKENYARD_SYSTEM::nccl_ep
