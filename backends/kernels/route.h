// One rank's part in an exchange: which of its slots go where, and where arrivals land.
#pragma once

#include "backends/kernels/kernels.h"

namespace tokenyard::backends::TOKENYARD_SYSTEM {

struct Rules {
  enum class Copy : std::uint8_t { per_rank, per_expert, per_slot };
  enum class Lists : std::uint8_t { one, by_expert, by_sender };

  Index local_experts = 1;
  Copy copy = Copy::per_rank;
  Lists lists = Lists::one;
  /// Each list has this many rows if that is not 0, and is otherwise padded to `alignment`.
  Index room = 0;
  Index alignment = 1;
  /// FlashInfer divides toward zero, so a small negative id is the first expert.
  bool truncates = false;
  /// MindSpeed takes the id after the last for the last.
  bool closed_range = false;
  Index ranks = 1;

  /// Or -1.
  TOKENYARD_KERNEL Index expert_of(Index id) const {
    const Index experts = ranks * local_experts;
    if (closed_range && id == experts) return id - 1;
    if (truncates && id < 0 && id > -local_experts) return 0;
    return id >= 0 && id < experts ? id : -1;
  }
  TOKENYARD_KERNEL Index rank_of(Index id) const {
    return expert_of(id) < 0 ? -1 : expert_of(id) / local_experts;
  }
  TOKENYARD_KERNEL Index local_on(Index rank, Index id) const {
    return rank_of(id) == rank ? expert_of(id) % local_experts : -1;
  }
};

/// Rows in the order of arrival. Those that a rank has for itself never left their tensor.
struct ArrivedRows {
  SourceRows others;
  SourceRows own;
  Index own_first;
  Index own_count;

  TOKENYARD_KERNEL const std::byte* operator[](Index i) const {
    if (i < own_first) return others[i];
    return i < own_first + own_count ? own[i - own_first] : others[i - own_count];
  }
};

struct Arrivals {
  ArrivedRows rows;
  Array<std::byte> memory;
};

/// Rows on their way between ranks. All ranks make each call together.
struct Wires {
  System* system = nullptr;
  Index rank = 0;
  std::vector<Index> sent_starts;      ///< The first row for each rank, and the total.
  std::vector<Index> received_starts;  ///< The same, from each rank.
  Array<Index> sent_from;              ///< For each row that leaves, its row in the tensor.
  Array<Index> lands_in;               ///< For each that arrives, likewise.

  Index sent() const { return sent_starts.back(); }
  Index arrivals() const { return received_starts.back(); }

  /// `rows` says which rows of `from` leave, if not `sent_from`.
  Arrivals exchange(MessageTag tag, const std::byte* from, Index row_bytes,
                    const Index* rows = nullptr) const {
    if (rows == nullptr) rows = sent_from.data();
    const Index before = sent_starts[rank];
    const Index after = sent_starts[rank + 1];
    const Index own = after - before;
    const auto without_own = [&](std::vector<Index> starts) {
      for (Index peer = rank + 1; peer < std::ssize(starts); ++peer) starts[peer] -= own;
      return starts;
    };
    const Array<std::byte> packed(*system, (sent() - own) * row_bytes);
    copy_rows(*system, SourceRows{from, row_bytes, rows}, {packed.data(), row_bytes}, before);
    copy_rows(*system, SourceRows{from, row_bytes, rows + after},
              {packed.data() + before * row_bytes, row_bytes}, sent() - after);
    const Array<std::byte> arrived(*system, (arrivals() - own) * row_bytes);
    system->exchange(tag,
                     parts_of<const std::byte>(packed.data(), without_own(sent_starts), row_bytes),
                     parts_of(arrived.data(), without_own(received_starts), row_bytes));
    return {
        {{arrived.data(), row_bytes}, {from, row_bytes, rows + before}, received_starts[rank], own},
        arrived};
  }

  /// Into the rows of `to` that they land in.
  void send(MessageTag tag, const std::byte* from, Index row_bytes, std::byte* to,
            const Index* rows = nullptr) const {
    copy_rows(*system, exchange(tag, from, row_bytes, rows).rows, {to, row_bytes, lands_in.data()},
              arrivals());
  }

  /// For each arrival, `width` of its sender's `values`.
  template <class T>
  Array<T> carry(const T* values, Index width, const Index* rows = nullptr) const {
    const Array<T> all(*system, arrivals() * width);
    const Index row_bytes = width * Index{sizeof(T)};
    copy_rows(
        *system,
        exchange(MessageTag::routing, reinterpret_cast<const std::byte*>(values), row_bytes, rows)
            .rows,
        {reinterpret_cast<std::byte*>(all.data()), row_bytes}, arrivals());
    return all;
  }

  Wires reversed() const {
    return {system, rank, received_starts, sent_starts, lands_in, sent_from};
  }
};

struct Route {
  Rules rules;
  Index tokens = 0;
  Index top_k = 1;
  Wires wires = {};
  Array<Index> ids = {};          ///< [tokens, top_k]
  Array<Index> sent_slots = {};   ///< For each row that leaves, the first slot that it is for.
  Array<Index> positions = {};    ///< For each slot, that row, or -1 if it has none of its own.
  Array<Index> senders = {};      ///< For each arrival.
  Array<Index> slots = {};        ///< For each arrival, its slot there.
  Array<Index> arrived_ids = {};  ///< [arrivals, top_k]
  std::vector<Index> list_rows = {};
  std::vector<Index> list_starts = {};  ///< And the end of the last, with its padding.
};

/// The positions of `keys` in ascending order, stably. The keys are not kept.
inline Array<Index> sorted_order(System& system, const Array<Index>& keys) {
  const Array<Index> order(system, keys.size());
  Index* out = order.data();
  system.launch(keys.size(), [=] TOKENYARD_KERNEL(Index i) { out[i] = i; });
  system.sort(keys.data(), out, keys.size());
  return order;
}

/// Decides which slots get a row, and numbers those by their rank.
inline void plan_sending(System& system, Route& route) {
  const Rules rules = route.rules;
  const Index top_k = route.top_k;
  const Index count = route.ids.size();
  const Array<Index> all_targets(system, count);
  const Array<Index> all_keys(system, count);
  const Index* ids = route.ids.data();
  Index* targets = all_targets.data();
  Index* keys = all_keys.data();
  system.launch(count, [=] TOKENYARD_KERNEL(Index slot) {
    Index target = rules.rank_of(ids[slot]);
    for (Index earlier = slot - slot % top_k; earlier < slot && rules.copy != Rules::Copy::per_slot;
         ++earlier) {
      const bool shares = rules.copy == Rules::Copy::per_rank
                              ? rules.rank_of(ids[earlier]) == target
                              : ids[earlier] == ids[slot];
      if (shares) target = -1;
    }
    targets[slot] = target;
    const Index key = rules.copy == Rules::Copy::per_rank ? target : ids[slot];
    keys[slot] = target < 0 ? INT64_MAX : key;
  });
  route.wires.sent_starts = starts_of(count_values(system, all_targets, rules.ranks));
  route.sent_slots = sorted_order(system, all_keys);
  route.positions = {system, count};
  route.wires.sent_from = {system, count};
  const Index sent = route.wires.sent();
  const Index* slots = route.sent_slots.data();
  Index* positions = route.positions.data();
  Index* tokens = route.wires.sent_from.data();
  system.launch(count, [=] TOKENYARD_KERNEL(Index row) {
    positions[slots[row]] = row < sent ? row : -1;
    tokens[row] = slots[row] / top_k;
  });
}

/// Tells each receiver whose rows it gets.
inline void announce(System& system, Group& group, Route& route) {
  std::vector<Index> counts(group.size());
  for (Index peer = 0; peer < group.size(); ++peer)
    counts[peer] = route.wires.sent_starts[peer + 1] - route.wires.sent_starts[peer];
  route.wires.received_starts = starts_of(all_to_all(group, MessageTag::routing, counts));
  const Array<Index> all_names(system, route.ids.size());
  Index* names = all_names.data();
  const Index rank = route.wires.rank;
  const Index ranks = group.size();
  system.launch(all_names.size(),
                [=] TOKENYARD_KERNEL(Index slot) { names[slot] = slot * ranks + rank; });
  route.slots = route.wires.carry(names, 1, route.sent_slots.data());
  route.arrived_ids = route.wires.carry(route.ids.data(), route.top_k);
  route.senders = {system, route.slots.size()};
  Index* slots = route.slots.data();
  Index* senders = route.senders.data();
  system.launch(route.slots.size(), [=] TOKENYARD_KERNEL(Index i) {
    senders[i] = slots[i] % ranks;
    slots[i] /= ranks;
  });
}

/// Gives each arrival its row.
inline void plan_receiving(System& system, Route& route) {
  const Rules rules = route.rules;
  const Index top_k = route.top_k;
  const Index count = route.wires.arrivals();
  const Array<Index> all_lists(system, count);
  const Array<Index> all_keys(system, count);
  Index* lists = all_lists.data();
  Index* keys = all_keys.data();
  const Index* senders = route.senders.data();
  const Index* slots = route.slots.data();
  const Index* ids = route.arrived_ids.data();
  system.launch(count, [=] TOKENYARD_KERNEL(Index i) {
    const Index expert = rules.expert_of(ids[i * top_k + slots[i] % top_k]) % rules.local_experts;
    lists[i] = rules.lists == Rules::Lists::by_expert   ? expert
               : rules.lists == Rules::Lists::by_sender ? senders[i]
                                                        : 0;
    keys[i] = lists[i];
  });
  const Index list_count = rules.lists == Rules::Lists::by_expert   ? rules.local_experts
                           : rules.lists == Rules::Lists::by_sender ? rules.ranks
                                                                    : 1;
  route.list_rows = count_values(system, all_lists, list_count);
  std::vector<Index> padding(list_count + 1);
  route.list_starts = {0};
  for (Index list = 0; list < list_count; ++list) {
    const Index rows =
        rules.room > 0 ? rules.room : round_up(route.list_rows[list], rules.alignment);
    if (rows < route.list_rows[list]) throw std::runtime_error("a list of received rows overflows");
    route.list_starts.push_back(route.list_starts.back() + rows);
    padding[list] = rows - route.list_rows[list];
  }
  const Array<Index> all_skipped(system, list_count + 1);
  Index* skipped = all_skipped.data();
  system.copy(skipped, padding.data(), 8 * all_skipped.size());
  system.scan(skipped, all_skipped.size());
  const Array<Index> sorted = sorted_order(system, all_keys);
  const Index* order = sorted.data();
  route.wires.lands_in = {system, count};
  Index* rows = route.wires.lands_in.data();
  system.launch(count,
                [=] TOKENYARD_KERNEL(Index i) { rows[order[i]] = i + skipped[lists[order[i]]]; });
}

/// `ids` is [tokens, top_k]. All ranks call this together.
inline Route make_route(System& system, Group& group, const ConstView& ids, Rules rules) {
  rules.ranks = group.size();
  Route route{rules, ids.rows(), ids.row_size()};
  route.wires.system = &system;
  route.wires.rank = group.rank();
  route.ids = widened(system, ids, ids.size());
  plan_sending(system, route);
  announce(system, group, route);
  plan_receiving(system, route);
  return route;
}

/// [arrivals, top_k]: each slot's expert on this rank, or -1.
inline Array<Index> local_ids_of(const Route& route) {
  const Array<Index> local(*route.wires.system, route.arrived_ids.size());
  Index* out = local.data();
  const Index* ids = route.arrived_ids.data();
  const Rules rules = route.rules;
  const Index rank = route.wires.rank;
  route.wires.system->launch(
      local.size(), [=] TOKENYARD_KERNEL(Index i) { out[i] = rules.local_on(rank, ids[i]); });
  return local;
}

/// Writes `width` integers for each arrival, into the row that it lands in.
inline void land_integers(const Route& route, const Index* values, Index width, const View& to) {
  const Integers out(to);
  const Index* rows = route.wires.lands_in.data();
  route.wires.system->launch(route.wires.arrivals() * width, [=] TOKENYARD_KERNEL(Index i) {
    out.set(rows[i / width] * width + i % width, values[i]);
  });
}

/// What an operation is given.
struct Call {
  System& system;
  Group& group;
  const Params& params;
  const Named<ConstView>& inputs;
  const Named<View>& outputs;
  std::optional<Route>& kept;  ///< The handle's.

  bool has(std::string_view name) const { return inputs.contains(name); }
  const ConstView& in(std::string_view name) const { return required(inputs, name); }
  const View& out(std::string_view name) const { return required(outputs, name); }

  template <class T>
  T param_or(std::string_view name, T fallback) const {
    return params.contains(name) ? param<T>(params, name) : fallback;
  }
  Index local_experts(std::string_view name = "num_experts") const {
    return param<Index>(params, name) / group.size();
  }

  const Route& route(std::string_view ids, const Rules& rules) const {
    if (!kept) kept = make_route(system, group, in(ids), rules);
    return *kept;
  }

  void send(const Route& along, std::string_view from, std::string_view to,
            MessageTag tag = MessageTag::rows) const {
    along.wires.send(tag, in(from).data, in(from).row_bytes(), out(to).data);
  }
};

struct Served {
  std::string_view name;
  void (*run)(const Call&);
};

}  // namespace tokenyard::backends::TOKENYARD_SYSTEM
