// V1, in both modes.
#pragma once

#include "backends/kernels/sum.h"

namespace tokenyard::backends::TOKENYARD_SYSTEM::deepep {

constexpr Index node_size = 8;

inline const Route& normal_route(const Call& call) {
  return call.route("topk_idx", {call.local_experts()});
}

/// For each token and each run of `ranks` ranks: the run's number if the token goes there, else -1.
inline Array<Index> reached(const Route& route, Index ranks) {
  const Index runs = route.rules.ranks / ranks;
  const Array<Index> all(*route.wires.system, route.tokens * runs);
  Index* out = all.data();
  const Index* ids = route.ids.data();
  const Index experts = route.rules.local_experts * ranks;
  const Index top_k = route.top_k;
  route.wires.system->launch(all.size(), [=] TOKENYARD_KERNEL(Index i) {
    out[i] = -1;
    for (Index slot = i / runs * top_k; slot < (i / runs + 1) * top_k; ++slot) {
      if (ids[slot] >= 0 && ids[slot] / experts == i % runs) out[i] = i % runs;
    }
  });
  return all;
}

inline void layout(const Call& call) {
  const Route& route = normal_route(call);
  const auto count_into = [&](std::string_view name, const Array<Index>& values) {
    write_integers(call.system, call.out(name),
                   count_values(call.system, values, call.out(name).size()));
  };
  const Array<Index> by_rank = reached(route, 1);
  count_into("num_tokens_per_rank", by_rank);
  count_into("num_tokens_per_expert", route.ids);
  if (call.group.size() > node_size)
    count_into("num_tokens_per_rdma_rank", reached(route, node_size));
  const Index* ranks = by_rank.data();
  std::byte* flags = call.out("is_token_in_rank").data;
  call.system.launch(by_rank.size(), [=] TOKENYARD_KERNEL(Index i) {
    flags[i] = static_cast<std::byte>(ranks[i] >= 0);
  });
}

inline void v1_dispatch(const Call& call) {
  const Route& route = normal_route(call);
  call.send(route, "x", "recv_x");
  if (call.has("sf")) call.send(route, "sf", "recv_sf");
  const Array<Index> local_ids = local_ids_of(route);
  std::vector<Index> counts = count_values(call.system, local_ids, route.rules.local_experts);
  for (Index& count : counts) count = round_up(count, call.param_or<Index>("expert_alignment", 1));
  write_integers(call.system, call.out("num_recv_tokens_per_expert"), counts);
  if (!call.has("topk_weights")) return;
  fill_integers(call.system, call.out("recv_topk_idx"), -1);
  land_integers(route, local_ids.data(), route.top_k, call.out("recv_topk_idx"));
  call.send(route, "topk_weights", "recv_topk_weights", MessageTag::routing);
  const Index* local = local_ids.data();
  float* weights = call.out("recv_topk_weights").as<float>().data();
  call.system.launch(local_ids.size(),
                     [=] TOKENYARD_KERNEL(Index i) { weights[i] = local[i] < 0 ? 0 : weights[i]; });
}

inline void v1_combine(const Call& call) {
  const SumRules plain{SumRules::Order::ranks, node_size};
  SumRules biased = plain;
  if (call.has("bias_0")) biased.first_bias = Reals(call.in("bias_0"));
  if (call.has("bias_1")) biased.second_bias = Reals(call.in("bias_1"));
  combine(normal_route(call), biased, call.in("x"), call.out("combined_x"));
  if (call.has("topk_weights"))
    combine(normal_route(call), plain, call.in("topk_weights"), call.out("combined_topk_weights"));
}

inline const Route& low_latency_route(const Call& call) {
  return call.route("topk_idx",
                    {call.local_experts(), Rules::Copy::per_slot, Rules::Lists::by_expert,
                     call.group.size() * param<Index>(call.params, "max_tokens")});
}

inline void ll_dispatch(const Call& call) {
  const Route& route = low_latency_route(call);
  if (param<bool>(call.params, "use_fp8")) {
    send_fp8(route, call.in("x"), call.param_or("round_scale", false), call.out("recv_x"),
             call.out("recv_sf"));
  } else {
    call.send(route, "x", "recv_x");
  }
  write_integers(call.system, call.out("recv_count"), route.list_rows);

  const Index ranks = call.group.size();
  const Index room = route.rules.room;
  const Index top_k = route.top_k;
  const Array<Index> all_runs(call.system, route.wires.arrivals());
  Index* runs = all_runs.data();
  const Index* rows = route.wires.lands_in.data();
  const Index* senders = route.senders.data();
  const Index* slots = route.slots.data();
  const Integers tokens(call.out("src_info"));
  call.system.launch(all_runs.size(), [=] TOKENYARD_KERNEL(Index i) {
    tokens.set(rows[i], slots[i] / top_k);
    runs[i] = rows[i] / room * ranks + senders[i];
  });
  std::vector<Index> ranges =
      count_values(call.system, all_runs, route.rules.local_experts * ranks);
  const std::vector<Index> starts = starts_of(ranges);
  for (Index run = 0; run < std::ssize(ranges); ++run)
    ranges[run] += (starts[run] - starts[run - run % ranks]) << 32;
  write_integers(call.system, call.out("layout_range"), ranges);
}

inline void ll_combine(const Call& call) {
  combine(low_latency_route(call), {.weights = Reals(call.in("topk_weights")), .fuses = true},
          call.in("x"), call.out("combined_x"));
}

inline std::vector<Served> served() {
  return {{"deepep.layout", layout},
          {"deepep.v1_dispatch", v1_dispatch},
          {"deepep.v1_combine", v1_combine},
          {"deepep.ll_dispatch", ll_dispatch},
          {"deepep.ll_combine", ll_combine}};
}

}  // namespace tokenyard::backends::TOKENYARD_SYSTEM::deepep
