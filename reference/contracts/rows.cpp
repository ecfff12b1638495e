#include "reference/contracts/rows.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/memory.h"
#include "core/number.h"
#include "core/require.h"

namespace tokenyard::reference {

Index read_local_experts(Call& call, std::string_view name) {
  const Index experts = call.integer(name, 1, max_capture_experts);
  require(experts % call.group_size() == 0, "{} experts do not divide among {} ranks", experts,
          call.group_size());
  return experts / call.group_size();
}

Index read_node_size(Call& call) {
  const Index size = call.integer("ranks_per_node", 1, max_capture_ranks);
  require(call.ranks() % size == 0, "{} ranks do not make whole nodes of {}", call.ranks(), size);
  return size;
}

Routing read_routing(Call& call, std::string_view name, DType dtype, Index max_tokens) {
  Routing routing;
  const Views given = call.inputs(name, {dtype}, {"t", "K"});
  // One small tensor may stand for all ranks.
  double slots = 0;
  for (const ConstView& ids : given) slots += real(ids.size());
  require_memory(slots * (sizeof(Index) + 2 * sizeof(Slot)), "the routing");
  for (const ConstView& ids : given) {
    require(ids.rows() <= max_tokens, "rank {} has {} tokens, but the most allowed is {}",
            routing.ranks.size(), ids.rows(), max_tokens);
    routing.ranks.push_back({load_integers(ids), {}});
  }
  routing.top_k = call.size("K");
  require(routing.top_k <= max_capture_top_k,
          "\"{}\" has {} slots for each token, and the limit is {}", name, routing.top_k,
          max_capture_top_k);
  return routing;
}

void require_distinct_ids(const Routing& routing) {
  for (Index rank = 0; rank < std::ssize(routing.ranks); ++rank) {
    const std::vector<Index>& ids = routing.ranks[rank].ids;
    for (Index cell = 0; cell < std::ssize(ids); ++cell) {
      const auto here = ids.begin() + cell;
      require(*here < 0 || std::find(here - cell % routing.top_k, here, *here) == here,
              "rank {}, token {}: expert {} is named twice", rank, cell / routing.top_k, *here);
    }
  }
}

Plan plan_rows(Call& call, const Routing& routing, const Layout& layout, const std::string& rows) {
  Plan plan = make_plan(routing, layout);
  call.bind(rows, [&](Index rank) { return plan.received_rows(rank); });
  return plan;
}

void send_rows(Call& call, const Plan& plan, const std::string& name, const Views& tokens) {
  std::vector<View> received;
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    Tensor rows(tokens[0].dtype, {plan.received_rows(rank), tokens[0].row_size()});
    received.push_back(call.output(rank, name, {std::move(rows)}).tensor.view());
  }
  dispatch(plan, tokens, received);
}

void send_slots(Call& call, const Plan& plan, const std::string& name, const Views& slots) {
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    Tensor values(DType::f32, {plan.received_rows(rank)});
    const std::span<float> received = values.view().as<float>();
    plan.for_each_row(rank, [&](Index row, const Slot& slot) {
      received[row] = slots[slot.rank].as<float>()[plan.cell(slot)];
    });
    call.output(rank, name, {std::move(values)});
  }
}

void describe_sums(Call& call, const Plan& plan, const SumRule& rule, std::string_view name,
                   const Views& received) {
  call.amend(name, [&](Expected& output, Index rank) {
    for (Index token = 0; token < plan.tokens(rank); ++token)
      output.sums.push_back(rule(rank, token, contributions(plan, received, rank, token)));
  });
}

void sum_rows(Call& call, const Plan& plan, const SumRule& rule, const std::string& name,
              const Views& received) {
  combine(plan, rule, received,
          call.outputs(name, received[0].dtype, {"t", received[0].row_size()}));
  call.amend(name, [](Expected& sums, Index) { sums.any_nan = true; });
  describe_sums(call, plan, rule, name, received);
}

void follow_outputs(Call& call, Plan& plan, Index rank, const std::vector<std::string>& names,
                    const RowKind& kind, std::vector<RowEvidence> first) {
  for (const std::string& name : names) {
    const View planned = call.expected(rank, name).tensor.view();
    const std::optional<ConstView> seen = call.seen(rank, name, planned.dtype);
    first.push_back({planned, seen && seen->size() >= planned.size() ? *seen : ConstView{}});
  }
  follow_order(plan, rank, first, kind);
}

void set_row_count(Call& call, const std::vector<std::string>& names, Index rows,
                   std::string_view what) {
  for (const std::string& name : names) {
    call.amend(name, [&](Expected& expected, Index rank) {
      require(expected.tensor.shape()[0] <= rows, "rank {} receives {} rows, but {} is {}", rank,
              expected.tensor.shape()[0], what, rows);
      expected.min_rows = expected.max_rows = rows;
    });
  }
}

void leave_padding_open(Call& call, const Plan& plan, std::string_view name) {
  call.amend(name, [&](Expected& expected, Index rank) {
    Index end = 0;
    for (const Segment& segment : plan.ranks[rank].segments) {
      expected.leave_rows_open(end, segment.start - end);
      end = segment.start + segment.rows;
    }
    expected.leave_rows_open(end, plan.received_rows(rank) - end);
  });
}

void split_segments(Call& call, const Plan& plan, std::string_view name) {
  leave_padding_open(call, plan, name);
  call.amend(name, [&](Expected& expected, Index rank) {
    const Index segments = std::ssize(plan.ranks[rank].segments);
    Shape shape = expected.tensor.shape();
    shape[0] /= segments;
    shape.insert(shape.begin(), segments);
    expected.tensor.reshape(shape);
  });
}

Views joined_segments(Views views) {
  for (ConstView& view : views) {
    view.shape[1] *= view.shape[0];
    view.shape.erase(view.shape.begin());
  }
  return views;
}

std::vector<Index> segment_rows(const Plan& plan, Index rank, Index alignment) {
  std::vector<Index> rows;
  rows.reserve(plan.ranks[rank].segments.size());
  for (const Segment& segment : plan.ranks[rank].segments) {
    rows.push_back(round_up(segment.rows, alignment));
  }
  return rows;
}

std::vector<Index> token_numbers(const Plan& plan, Index rank, Index stride) {
  std::vector<Index> numbers(plan.received_rows(rank), -1);
  plan.for_each_row(
      rank, [&](Index row, const Slot& slot) { numbers[row] = slot.rank * stride + slot.token; });
  return numbers;
}

std::vector<Index> running_totals(std::vector<Index> counts) {
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return counts;
}

void warn_of_limits(Call& call, const Requirements& requirements) {
  for (std::string& sentence : requirements.broken()) call.warn(std::move(sentence));
}

}  // namespace tokenyard::reference
