// The exchange, without the experts.
#pragma once

#include "backends/kernels/sum.h"

namespace tokenyard::backends::TOKENYARD_SYSTEM::mindspeed {

inline const Route& route_of(const Call& call) {
  return call.route("selected_experts", {.local_experts = call.local_experts(),
                                         .copy = Rules::Copy::per_slot,
                                         .lists = Rules::Lists::by_expert,
                                         .closed_range = true});
}

inline void preprocess(const Call& call) {
  const Route& route = route_of(call);
  const auto write_sizes = [&](std::string_view name, std::vector<Index> starts) {
    for (std::size_t i = 0; i + 1 < starts.size(); ++i) starts[i] = starts[i + 1] - starts[i];
    write_integers(call.system, call.out(name), starts);
  };
  write_sizes("input_splits", route.wires.sent_starts);
  write_sizes("output_splits", route.wires.received_starts);
  write_sizes("tokens_per_expert", route.list_starts);
  const Array<Index> local_ids = local_ids_of(route);
  const Array<Index> all_cells(call.system, route.wires.arrivals());
  Index* cells = all_cells.data();
  const Index* local = local_ids.data();
  const Index* senders = route.senders.data();
  const Index* slots = route.slots.data();
  const Index top_k = route.top_k;
  const Index experts = route.rules.local_experts;
  call.system.launch(all_cells.size(), [=] TOKENYARD_KERNEL(Index i) {
    cells[i] = senders[i] * experts + local[i * top_k + slots[i] % top_k];
  });
  write_integers(call.system, call.out("recv_counts"),
                 count_values(call.system, all_cells, call.out("recv_counts").size()));
}

inline void dispatch(const Call& call) {
  const Route& route = route_of(call);
  call.send(route, "hidden_states", "expert_input");
  write_integers(call.system, call.out("unpermute_indices"), route.positions.data());
  if (route.wires.arrivals() > 0)
    write_integers(call.system, call.out("post_dispatch_unpermute_indices"),
                   route.wires.lands_in.data());
}

/// On the token's rank: each weight's gradient, and its row's, which is weighted before it travels.
inline void combine_backward(const Call& call, const Route& route, ArrivedRows returned) {
  const View& grad_rows = call.out("grad_expert_output");
  const Index hidden = grad_rows.row_size();
  const Index lanes = lanes_for(hidden);
  const Index top_k = route.top_k;
  const Index* positions = route.positions.data();
  const Reals outputs(call.in("expert_output"));
  const Reals gradient(call.in("grad_output"));
  const Reals weights(call.in("routing_weights"));
  const Reals grad_weights(call.out("grad_routing_weights"));
  const Array<std::byte> all_weighted(call.system, route.ids.size() * grad_rows.row_bytes());
  const Array<float> all_parts(call.system, route.ids.size() * hidden / lanes);
  const Reals weighted(all_weighted.data(), grad_rows.dtype);
  float* parts = all_parts.data();
  call.system.launch(all_parts.size(), [=] TOKENYARD_KERNEL(Index i) {
    const Index slot = i * lanes / hidden;
    const Index column = i * lanes % hidden;
    Lanes own = gradient.load(slot / top_k * hidden + column, lanes);
    const Lanes row = outputs.at(returned[positions[slot]]).load(column, lanes);
    parts[i] = 0;
    for (Index lane = 0; lane < lanes; ++lane) {
      parts[i] += weights.rounded(own.at[lane] * weights.rounded(row.at[lane]));
      own.at[lane] = weights.rounded(own.at[lane] * weights[slot]);
    }
    weighted.store(i * lanes, lanes, own);
  });
  call.system.launch(route.ids.size(), [=] TOKENYARD_KERNEL(Index slot) {
    float total = 0;
    for (Index i = slot * hidden / lanes; i < (slot + 1) * hidden / lanes; ++i) total += parts[i];
    grad_weights.set(slot, total);
  });
  route.wires.send(MessageTag::rows, all_weighted.data(), grad_rows.row_bytes(), grad_rows.data,
                   route.sent_slots.data());
}

inline void combine(const Call& call) {
  const Arrivals returned = combine(route_of(call), {.weights = Reals(call.in("routing_weights"))},
                                    call.in("expert_output"), call.out("output"));
  if (call.has("grad_output")) combine_backward(call, route_of(call), returned.rows);
}

inline std::vector<Served> served() {
  return {{"mindspeed.preprocess", preprocess},
          {"mindspeed.dispatch", dispatch},
          {"mindspeed.combine", combine}};
}

}  // namespace tokenyard::backends::TOKENYARD_SYSTEM::mindspeed
