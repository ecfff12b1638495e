#pragma once

#include "backends/kernels/sum.h"

namespace tokenyard::backends::TOKENYARD_SYSTEM::flashinfer {

/// The first `count` entries of a list that ends in -1.
inline void write_list(const Call& call, std::string_view name, const Array<Index>& entries,
                       Index count) {
  fill_integers(call.system, call.out(name), -1);
  write_integers(call.system, call.out(name).slice(0, count), entries.data());
}

inline void write_index_arrays(const Call& call, const Route& route) {
  const Wires& wires = route.wires;
  write_integers(call.system, call.out("send_cumsum"),
                 std::vector(wires.sent_starts.begin() + 1, wires.sent_starts.end()));
  write_integers(call.system, call.out("recv_cumsum"),
                 std::vector(wires.received_starts.begin() + 1, wires.received_starts.end()));
  write_list(call, "send_indices", wires.sent_from, wires.sent());
  write_list(call, "backward_indices", route.sent_slots, wires.sent());
  write_list(call, "recv_indices", wires.lands_in, wires.arrivals());
}

inline void prepare(const Call& call) {
  const auto slot_count = param<Index>(call.params, "slot_count");
  const Route& route = call.route(
      "expert_ids", {.local_experts = call.local_experts("slot_count"), .truncates = true});
  write_index_arrays(call, route);
  const Array<Index> local_ids = local_ids_of(route);
  const Index* local = local_ids.data();
  const Index* ids = route.arrived_ids.data();
  const Index cells = local_ids.size();
  const Integers out(call.out("local_expert_ids"));
  call.system.launch(call.out("local_expert_ids").size(), [=] TOKENYARD_KERNEL(Index i) {
    out.set(i, i < cells && local[i] >= 0 ? ids[i] : slot_count);
  });
  if (call.has("scales")) call.send(route, "scales", "local_scales", MessageTag::routing);
  if (!call.has("expert_statics")) return;
  const std::span<const std::byte> own = call.in("expert_statics").bytes();
  call.system.exchange(
      MessageTag::routing, std::vector(call.group.size(), own),
      parts_of(call.out("gathered_expert_statics").data,
               starts_of(std::vector<Index>(call.group.size(), 1)), std::ssize(own)));
}

inline std::vector<Index> read_starts(const Call& call, std::string_view cumsum) {
  std::vector<Index> starts =
      download(call.system, call.in(cumsum).as<std::int32_t>().data(), call.group.size());
  starts.insert(starts.begin(), 0);
  return starts;
}

inline void prepare_indices(const Call& call) {
  const Index ranks = call.group.size();
  const std::vector<Index> starts =
      call.has("token_count_cumsum")
          ? read_starts(call, "token_count_cumsum")
          : starts_of(std::vector(ranks, param<Index>(call.params, "max_token_count_per_rank")));
  const Index first = starts[call.group.rank()];
  const ConstView own =
      call.in("gathered_target_rank_ids").slice(first, starts[call.group.rank() + 1] - first);
  const Route route = make_route(call.system, call.group, own, {});
  write_index_arrays(call, route);
  const Array<Index> numbers(call.system, route.tokens);
  Index* out = numbers.data();
  call.system.launch(route.tokens,
                     [=] TOKENYARD_KERNEL(Index token) { out[token] = first + token; });
  write_list(call, "local_gather_indices", route.wires.carry(out, 1), route.wires.arrivals());
}

inline void local_gather(const Call& call) {
  const Array<Index> rows = widened(call.system, call.in("local_gather_indices"),
                                    read_starts(call, "recv_cumsum").back());
  fill_integers(call.system, call.out("local_expert_ids"),
                param<Index>(call.params, "expert_count"));
  clear(call.system, call.out("local_scales"));
  for (const std::string name : {"expert_ids", "scales"}) {
    const ConstView& all = call.in("gathered_" + name);
    copy_rows(call.system, SourceRows{all.data, all.row_bytes(), rows.data()},
              {call.out("local_" + name).data, all.row_bytes()}, rows.size());
  }
}

inline void target_rank(const Call& call) {
  const Index local =
      param<Index>(call.params, "expert_count") / param<Index>(call.params, "ep_size");
  const Integers ids(call.in("token_selected_experts"));
  const Integers out(call.out("target_rank_ids"));
  call.system.launch(call.out("target_rank_ids").size(), [=] TOKENYARD_KERNEL(Index i) {
    out.set(i, ids[i] / local - (ids[i] % local < 0 ? 1 : 0));
  });
}

inline Wires read_wires(const Call& call, std::string_view sent_list) {
  Wires wires{&call.system,
              call.group.rank(),
              read_starts(call, "send_cumsum"),
              read_starts(call, "recv_cumsum"),
              {},
              {}};
  wires.sent_from = widened(call.system, call.in(sent_list), wires.sent());
  wires.lands_in = widened(call.system, call.in("recv_indices"), wires.arrivals());
  return wires;
}

inline void alltoallv(const Call& call) {
  read_wires(call, "send_indices")
      .send(MessageTag::rows, call.in("x").data, call.in("x").row_bytes(), call.out("output").data);
}

inline void comm(const Call& call) {
  const View& output = call.out("output");
  call.system.copy(output.data, call.in("output").data, std::ssize(output.bytes()));
  read_wires(call, "send_indices")
      .send(MessageTag::rows, call.in("input").data, output.row_bytes(), output.data);
}

inline void combine(const Call& call) {
  const Wires wires = read_wires(call, "backward_indices");
  const ConstView& x = call.in("x");
  const Arrivals returned = wires.reversed().exchange(MessageTag::rows, x.data, x.row_bytes());
  const ArrivedRows rows = returned.rows;
  const Array<Term> all(call.system,
                        call.out("output").rows() * param<Index>(call.params, "top_k"));
  Term* terms = all.data();
  const Index* slots = wires.sent_from.data();
  call.system.launch(all.size(), [=] TOKENYARD_KERNEL(Index slot) { terms[slot] = {}; });
  call.system.launch(wires.sent(),
                     [=] TOKENYARD_KERNEL(Index row) { terms[slots[row]].row = rows[row]; });
  add_terms(call.system, all, {}, x.dtype, call.out("output"));
}

inline std::vector<Served> served() {
  return {{"flashinfer-mnnvl.prepare", prepare},
          {"flashinfer-mnnvl.target_rank", target_rank},
          {"flashinfer-mnnvl.prepare_indices", prepare_indices},
          {"flashinfer-mnnvl.local_gather", local_gather},
          {"flashinfer-mnnvl.comm", comm},
          {"flashinfer-mnnvl.alltoallv", alltoallv},
          {"flashinfer-mnnvl.combine", combine}};
}

}  // namespace tokenyard::backends::TOKENYARD_SYSTEM::flashinfer
