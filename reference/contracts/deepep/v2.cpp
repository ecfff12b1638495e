// V2's ElasticBuffer. Its handle lists each received token once, whether or not the rows are
// expanded to one for each slot.
#include <algorithm>
#include <map>

#include "core/number.h"
#include "core/require.h"
#include "reference/contracts/deepep/deepep.h"

namespace tokenyard::reference::deepep {
namespace {

using Labels = std::vector<std::optional<RowLabel>>;

struct Handle {
  Index local_experts;
  Index max_tokens;
  Index node_size;
  bool hybrid;
  bool expanded;
  Routing routing;

  Index groups() const { return hybrid ? node_size : std::ssize(routing.ranks); }
  Index number_of(const Slot& slot) const { return slot.rank * max_tokens + slot.token; }
};

Handle make_handle(Call& call) {
  const Index max_tokens = call.integer("max_tokens", 1, INT32_MAX / max_capture_ranks);
  const Index node_size = read_node_size(call);
  Handle handle{read_local_experts(call),
                max_tokens,
                node_size,
                call.flag("allow_hybrid_mode", true) && node_size < call.ranks(),
                call.flag("do_expand", false),
                read_routing(call, "topk_idx", DType::i64, max_tokens)};
  require_distinct_ids(handle.routing);
  return handle;
}

void check_limits(Call& call, const Handle& handle, std::optional<DType> sent) {
  warn_of_limits(call, v2_requirements(shape_of(call, handle.node_size, handle.max_tokens, sent),
                                       handle.hybrid, true));
}

/// The token's number that `recv_src` and `recv_slots` give to each of `rows` expanded rows.
std::optional<Tensor> claimed_rows(const Call& call, Index rank, Index rows) {
  const std::optional<ConstView> sources = call.seen(rank, "recv_src", DType::i32);
  const std::optional<ConstView> slots = call.seen(rank, "recv_slots", DType::i32);
  const Index tokens = call.size("n", rank);
  const Index top_k = call.size("K");
  if (!sources || !slots || sources->size() < tokens || slots->size() < tokens * top_k) return {};
  std::vector<Index> numbers(rows, -1);
  for (Index cell = 0; cell < tokens * top_k; ++cell) {
    const Index row = slots->as<std::int32_t>()[cell];
    if (row >= 0 && row < rows) numbers[row] = sources->as<std::int32_t>()[cell / top_k];
  }
  return integer_tensor(DType::i32, {rows}, numbers);
}

/// Rows are in any order unless `is_sorted`.
Plan plan_in_any_order(const Call& call, const Handle& handle, Layout layout, bool is_sorted) {
  if (!is_sorted) {
    layout.order_key = [&](const Slot& slot, const Target& target) {
      return call.arbitrary_choice(max_width, target.rank, handle.number_of(slot));
    };
  }
  return make_plan(handle.routing, layout);
}

/// Orders a rank's rows by their tokens' numbers alone, before any is moved, and returns whether
/// all are then as seen. Numbers are distinct, so no other output could change that order.
bool follow_numbers(Plan& plan, const Handle& handle, Index rank,
                    const std::optional<ConstView>& seen) {
  Tensor numbers = integer_tensor(DType::i32, {plan.received_rows(rank)},
                                  token_numbers(plan, rank, handle.max_tokens));
  if (!seen || seen->size() < numbers.view().size()) return false;
  follow_order(plan, rank, std::array{RowEvidence{numbers.view(), *seen}});
  return std::ranges::equal(numbers.view().bytes(),
                            seen->bytes().first(numbers.view().bytes().size()));
}

/// The outputs that have a row for each of `plan`'s. Returns their names.
std::vector<std::string> send_with_routing(Call& call, const Handle& handle, const Plan& plan) {
  std::vector<std::string> names = send_payload(call, plan);
  if (call.has("topk_weights")) {
    const auto send = handle.expanded ? send_slots : send_rows;
    send(call, plan, names.emplace_back("recv_topk_weights"),
         call.inputs("topk_weights", {DType::f32}, {"t", "K"}));
  }
  if (handle.expanded) return names;
  require(!call.flag("do_zero_padding", false), "do_zero_padding needs do_expand");
  call.integer_outputs(names.emplace_back("recv_topk_idx"), DType::i64, {"n", "K"},
                       [&](Index rank) { return received_experts(plan, rank); });
  return names;
}

Layout padded_layout(Call& call, const Handle& handle) {
  return by_expert(read_layout(call), handle.local_experts,
                   call.integer("expert_alignment", 1, max_width, 1));
}

/// Returns the names of the outputs that have one row for each slot.
std::vector<std::string> add_expanded_rows(Call& call, const Handle& handle, const Plan& listed) {
  const bool is_sorted = call.flag("deterministic", false);
  Plan plan = plan_in_any_order(call, handle, padded_layout(call, handle), is_sorted);
  std::vector<Index> unsettled;
  for (Index rank = 0; rank < call.ranks() && !is_sorted; ++rank) {
    const std::optional<Tensor> claims = claimed_rows(call, rank, plan.received_rows(rank));
    if (!claims || !follow_numbers(plan, handle, rank, claims->view())) unsettled.push_back(rank);
  }
  std::vector<std::string> names = send_with_routing(call, handle, plan);
  for (const Index rank : unsettled) {
    const Index rows = plan.received_rows(rank);
    Tensor numbers =
        integer_tensor(DType::i32, {rows}, token_numbers(plan, rank, handle.max_tokens));
    const std::optional<Tensor> claims = claimed_rows(call, rank, rows);
    follow_outputs(call, plan, rank, names, {},
                   claims ? std::vector<RowEvidence>{{numbers.view(), claims->view()}}
                          : std::vector<RowEvidence>{});
  }
  if (!call.flag("do_zero_padding", false)) {
    for (const std::string& name : names) leave_padding_open(call, plan, name);
  }
  call.integer_outputs("recv_slots", DType::i32, {"n", "K"}, [&](Index rank) {
    std::vector<Index> rows(listed.received_rows(rank) * plan.top_k, -1);
    plan.for_each_row(rank, [&](Index row, const Slot& slot) {
      const Place token = listed.places(slot.rank, slot.token)[slot.k].value_or(Place{});
      rows[token.row * plan.top_k + slot.k] = row;
    });
    return rows;
  });
  call.amend("recv_slots", [&](Expected& slots, Index rank) {
    if (!call.was_returned(rank, "recv_src")) slots.missing_witness = "recv_src";
  });
  call.integer_outputs("psum_expert", DType::i32, {handle.local_experts}, [&](Index rank) {
    std::vector<Index> ends(handle.local_experts);
    std::ranges::transform(plan.ranks[rank].segments, ends.begin(),
                           [](const Segment& rows) { return rows.start + rows.rows; });
    return ends;
  });
  return names;
}

/// Returns the names of the outputs that have one row for each token.
std::vector<std::string> add_token_rows(Call& call, const Handle& handle, const Plan& plan) {
  call.integer_outputs("psum_expert", DType::i32, {handle.local_experts}, [&](Index rank) {
    return running_totals(aligned_counts(call, plan, rank));
  });
  return send_with_routing(call, handle, plan);
}

Labels expanded_labels(Index rank, const ConstView& sources, const ConstView& slots, Index rows) {
  Labels labels(rows);
  const Index top_k = slots.row_size();
  for (Index cell = 0; cell < slots.size(); ++cell) {
    const Index row = slots.as<std::int32_t>()[cell];
    if (row < 0) continue;
    require(row < rows, R"(rank {}: "recv_slots" names row {}, but there are {})", rank, row, rows);
    require(!labels[row], R"(rank {}: "recv_slots" names row {} twice)", rank, row);
    labels[row] = {sources.as<std::int32_t>()[cell / top_k], cell % top_k};
  }
  return labels;
}

/// The plan that the inputs `recv_src` and `recv_slots` give. If expanded, it has m rows.
Plan plan_of_inputs(Call& call, const Handle& handle) {
  const Plan listed = make_plan(handle.routing, read_layout(call));
  Plan plan = handle.expanded
                  ? make_plan(handle.routing, by_expert(read_layout(call), handle.local_experts))
                  : listed;
  const Views sources = call.inputs("recv_src", {DType::i32}, {handle.expanded ? "n" : "m"});
  const Views slots =
      handle.expanded ? call.inputs("recv_slots", {DType::i32}, {"n", "K"}) : Views();
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    // After a dispatch without the sync, anything may follow the real entries.
    const ConstView real =
        sources[rank].slice(0, std::min(sources[rank].rows(), listed.received_rows(rank)));
    Labels labels;
    if (handle.expanded) {
      labels = expanded_labels(rank, real, slots[rank].slice(0, real.rows()), call.size("m", rank));
    } else {
      for (const Index number : load_integers(real)) labels.emplace_back(RowLabel{number, 0});
    }
    const auto label_of = [&](const Slot& slot) -> RowLabel {
      return {handle.number_of(slot), handle.expanded ? slot.k : 0};
    };
    place_rows(plan, rank, labels, label_of, handle.expanded ? "recv_slots" : "recv_src");
  }
  return plan;
}

/// A term of a token's sum, and a rank that it comes from.
struct Part {
  Index rank;
  Sum::Term term;
};

/// By position: the highest slot that a term covers.
using Parts = std::map<Index, Part>;

/// Two terms without a bias take one BF16 add, so that two zeros keep their sign.
Sum by_position(const Parts& parts, std::vector<Sum::Term> biases = {}) {
  const bool one_add = biases.empty() && parts.size() == 2;
  Sum sum{.rounds_to = DType::bf16,
          .start = one_add ? Sum::Start::first_term : Sum::Start::zero,
          .terms = std::move(biases)};
  for (const auto& [position, part] : parts) sum.terms.push_back(part.term);
  return sum;
}

/// Makes one part of those of each run of `ranks` ranks.
Parts reduced(const Parts& parts, Index ranks, bool copies_lone_row) {
  std::map<Index, Parts> groups;
  for (const auto& entry : parts) groups[entry.second.rank / ranks].insert(entry);
  Parts fewer;
  for (const auto& [number, group] : groups) {
    Part& last = fewer.insert(*group.rbegin()).first->second;
    if (group.size() > 1 || !copies_lone_row) last.term = {by_position(group)};
  }
  return fewer;
}

/// The place of the token's highest slot that `is_with` accepts.
template <class Accept>
std::pair<Index, Place> last_slot(const Plan& plan, const Slot& slot, const Accept& is_with) {
  std::pair<Index, Place> last;
  for (Index k = 0; k < plan.top_k; ++k) {
    const std::optional<Place> place = plan.places(slot.rank, slot.token)[k];
    if (place && is_with(*place)) last = {k, *place};
  }
  return last;
}

/// Weights are picked, not summed.
void add_combined_weights(Call& call, const Handle& handle, const Plan& plan, bool in_stages) {
  require(in_stages || !handle.expanded, "with do_expand, weights need allow_multiple_reduction");
  const Views held =
      call.inputs("topk_weights", {DType::f32}, handle.expanded ? Extents{"m"} : Extents{"m", "K"});
  // Without the stage that sums a node's rows, one rank answers for its whole node.
  const Index speakers = handle.hybrid && !in_stages ? handle.node_size : 1;
  const std::vector<View> picked = call.outputs("combined_topk_weights", DType::f32, {"t", "K"});
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    plan.for_each_slot(rank, [&](const Slot& slot, const Place& own) {
      const auto is_near = [&](Place other) {
        return other.rank / speakers == own.rank / speakers;
      };
      const Place from = handle.expanded ? own : last_slot(plan, slot, is_near).second;
      picked[rank].as<float>()[plan.cell(slot)] =
          held[from.rank].row(from.row).as<float>()[handle.expanded ? 0 : slot.k];
    });
  }
}

/// Without the CPU sync the host never learns the counts, and allocates for the worst case.
Index worst_rows(Call& call, const Handle& handle) {
  const Index alignment = call.integer("expert_alignment", 1, max_width, 1);
  const Index tokens = call.ranks() * handle.max_tokens;
  const Index slots = tokens * std::min(handle.routing.top_k, handle.local_experts);
  return handle.expanded ? round_up(slots + (alignment - 1) * handle.local_experts, alignment)
                         : tokens;
}

/// Unless the parameter says whether there was a sync, the sizes of the capture's outputs do.
void add_host_counts(Call& call, const Handle& handle, const Plan& plan,
                     const std::vector<std::string>& listed,
                     const std::vector<std::string>& payload) {
  const Index tokens = call.ranks() * handle.max_tokens;
  const Index rows = worst_rows(call, handle);
  const auto is_oversized = [&](Index rank, const std::vector<std::string>& names, Index worst) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      const Tensor& own = call.expected(rank, name).tensor;
      Shape shape = own.shape();
      return std::exchange(shape[0], worst) != worst && call.seen(rank, name, own.dtype(), shape);
    });
  };
  const std::string counts = "num_recv_tokens_per_expert";
  bool looks_synced = true;
  for (Index rank = 0; rank < call.ranks() && looks_synced; ++rank) {
    looks_synced = call.was_returned(rank, counts)
                       ? !call.seen(rank, counts, DType::i32, {0})
                       : !is_oversized(rank, listed, tokens) && !is_oversized(rank, payload, rows);
  }
  const bool synced = call.flag("do_cpu_sync", looks_synced);
  call.integer_outputs(counts, DType::i32, {synced ? handle.local_experts : 0}, [&](Index rank) {
    return synced ? aligned_counts(call, plan, rank) : std::vector<Index>();
  });
  if (synced) return;
  set_row_count(call, listed, tokens, "the worst case");
  set_row_count(call, payload, rows, "the worst case");
}

}  // namespace

void v2_dispatch(Call& call) {
  const Handle handle = make_handle(call);
  const bool sorted = call.flag("deterministic", false) && !handle.expanded;
  Plan plan = plan_in_any_order(call, handle,
                                by_sender(read_layout(call), sorted ? 1 : handle.groups()), sorted);
  call.bind("n", [&](Index rank) { return plan.received_rows(rank); });
  std::vector<Index> unsettled;
  for (Index rank = 0; rank < call.ranks() && !sorted; ++rank) {
    if (!follow_numbers(plan, handle, rank, call.seen(rank, "recv_src", DType::i32)))
      unsettled.push_back(rank);
  }
  call.integer_outputs("recv_src", DType::i32, {"n"},
                       [&](Index rank) { return token_numbers(plan, rank, handle.max_tokens); });
  call.integer_outputs("psum_rank", DType::i32, {handle.groups()}, [&](Index rank) {
    std::vector<Index> counts(handle.groups());
    plan.for_each_row(rank,
                      [&](Index, const Slot& slot) { ++counts[slot.rank % handle.groups()]; });
    return running_totals(counts);
  });

  const std::vector<std::string> payload =
      handle.expanded ? add_expanded_rows(call, handle, plan) : add_token_rows(call, handle, plan);
  check_limits(call, handle, call.expected(0, "recv_x").tensor.dtype());
  std::vector<std::string> listed =
      handle.expanded ? std::vector<std::string>{"recv_slots"} : payload;
  listed.insert(listed.begin(), "recv_src");
  for (const Index rank : unsettled) follow_outputs(call, plan, rank, listed);
  add_host_counts(call, handle, plan, listed, payload);
}

void v2_cached_dispatch(Call& call) {
  const Handle handle = make_handle(call);
  if (handle.expanded) plan_rows(call, handle.routing, padded_layout(call, handle), "m");
  const Plan plan = plan_of_inputs(call, handle);
  call.bind("n", [&](Index rank) { return plan.received_rows(rank); });
  const std::vector<std::string> names = send_with_routing(call, handle, plan);
  check_limits(call, handle, call.expected(0, "recv_x").tensor.dtype());
  const auto open_padding = [&](Expected& expected, Index rank) {
    for (Index row = 0; row < plan.received_rows(rank); ++row) {
      if (!plan.ranks[rank].sources[row]) expected.leave_rows_open(row, 1);
    }
  };
  if (!call.flag("do_zero_padding", false)) {
    for (const std::string& name : names) call.amend(name, open_padding);
  }
  const Index worst = worst_rows(call, handle);
  if (!call.flag("do_cpu_sync", true)) set_row_count(call, names, worst, "the worst case");
}

void v2_combine(Call& call) {
  const Handle handle = make_handle(call);
  const bool in_stages = call.flag("allow_multiple_reduction", true);
  const Views x = call.inputs("x", {DType::bf16}, {"m", "H"});
  const std::vector<Views> biases = read_biases(call);
  check_limits(call, handle, {});
  const Plan plan = plan_of_inputs(call, handle);

  const SumRule rule = [&](Index rank, Index token, const std::vector<Contribution>& rows) {
    Parts parts;
    for (const Contribution& row : rows) {
      const Index position =
          last_slot(plan, row.slot, [&](Place at) { return at == row.place; }).first;
      parts.emplace(position, Part{row.place.rank, {row.row}});
    }
    if (in_stages) parts = reduced(parts, 1, true);
    if (in_stages && handle.hybrid) parts = reduced(parts, handle.node_size, false);
    std::vector<Sum::Term> first;
    first.reserve(biases.size());
    for (const Views& bias : biases) first.push_back({bias[rank].row(token)});
    return by_position(parts, std::move(first));
  };
  sum_rows(call, plan, rule, "combined_x", x);
  if (call.has("topk_weights")) add_combined_weights(call, handle, plan, in_stages);
}

}  // namespace tokenyard::reference::deepep
