// The exchange itself, which is given its plan as index arrays.
#include <algorithm>
#include <numeric>

#include "core/memory.h"
#include "core/number.h"
#include "core/require.h"
#include "reference/arithmetic/bounded.h"
#include "reference/contracts/flashinfer/flashinfer.h"
#include "reference/contracts/rows.h"
#include "reference/exchange/fast_rows.h"

namespace tokenyard::reference::flashinfer {
namespace {

/// Of each rank: for each peer, a list of rows.
using RowLists = std::vector<std::vector<std::vector<Index>>>;

/// `rows` is the symbol for the rows that the entries count in.
RowLists read_lists(Call& call, const std::string& cumsum, const std::string& indices,
                    std::string_view rows) {
  const Views totals = call.inputs(cumsum, {DType::i32}, {call.ranks()});
  const Views entries = call.inputs(indices, {DType::i32}, {"any"});
  RowLists lists(call.ranks());
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    const std::vector<Index> starts = part_starts(totals[rank], entries[rank].rows(),
                                                  fmt::format("rank {}: \"{}\"", rank, cumsum));
    for (Index i = 0; i < starts.back(); ++i) {
      const Index row = entries[rank].as<std::int32_t>()[i];
      require(row >= 0 && row < call.size(rows, rank),
              "rank {}: element {} of \"{}\" is {}, but there are {} rows", rank, i, indices, row,
              call.size(rows, rank));
    }
    for (Index peer = 0; peer < call.ranks(); ++peer) {
      lists[rank].push_back(
          load_integers(entries[rank].slice(starts[peer], starts[peer + 1] - starts[peer])));
    }
  }
  return lists;
}

/// Pairs the entries of the lists, for rows of `from`.
Plan pair_rows(const RowLists& sent, const RowLists& received, const Views& from) {
  row_limits(from[0].row_bytes()).enforce();
  const Index ranks = std::ssize(from);
  // A row may be sent any number of times, so only the receivers' half of the plan is filled in.
  Plan plan{1, std::vector<RankPlan>(ranks)};
  for (Index rank = 0; rank < ranks; ++rank) {
    plan.ranks[rank].places.resize(from[rank].rows());
    std::vector<std::optional<Slot>>& sources = plan.ranks[rank].sources;
    for (Index peer = 0; peer < ranks; ++peer) {
      const std::vector<Index>& rows = received[rank][peer];
      require(rows.size() == sent[peer][rank].size(),
              "rank {} sends {} rows to rank {}, which expects {}", peer, sent[peer][rank].size(),
              rank, rows.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        sources.resize(std::max(std::ssize(sources), rows[i] + 1));
        require(!sources[rows[i]], "rank {}: row {} is written twice, which is a race", rank,
                rows[i]);
        sources[rows[i]] = Slot{peer, sent[peer][rank][i]};
      }
    }
  }
  return plan;
}

/// Leaves the other rows of `to` alone.
Plan copy_forwards(Call& call, const Views& from, const std::vector<View>& to) {
  Plan plan = pair_rows(read_lists(call, "send_cumsum", "send_indices", "t"),
                        read_lists(call, "recv_cumsum", "recv_indices", "a"), from);
  dispatch(plan, from, to);
  return plan;
}

}  // namespace

void comm(Call& call) {
  const Views input = call.inputs("input", {}, {"t", "H"});
  const Views before = call.inputs("output", {input[0].dtype}, {"a", "H"});
  const std::vector<View> output = call.outputs("output", input[0].dtype, {"a", "H"});
  for (Index rank = 0; rank < call.ranks(); ++rank) {
    std::ranges::copy(before[rank].bytes(), output[rank].data);
  }
  copy_forwards(call, input, output);
}

void alltoallv(Call& call) {
  const Index room = call.ranks() * read_max_tokens(call);
  const Views x = call.inputs("x", {}, {"t", "H"});
  call.bind("a", [&](Index) { return room; });
  const Plan plan = copy_forwards(call, x, call.outputs("output", x[0].dtype, {"a", "H"}));
  call.amend("output", [&](Expected& output, Index rank) {
    Index end = 0;
    plan.for_each_row(rank, [&](Index row, const Slot&) {
      output.leave_rows_open(end, row - end);
      end = row + 1;
    });
    output.leave_rows_open(end, room - end);
  });
}

void combine(Call& call) {
  const Index top_k = read_top_k(call);
  const std::vector<Index> tokens = call.integers("token_counts");
  require(std::ssize(tokens) == call.ranks() && std::ranges::min(tokens) >= 0 &&
              std::ranges::max(tokens) <= max_width,
          "\"token_counts\" must list a count from 0 to {} for each of the {} ranks", max_width,
          call.ranks());
  const Views x = call.inputs("x", wide_floats, {"a", "H"});
  const Index hidden = call.size("H");
  call.bind("t", [&](Index rank) { return tokens[rank]; });
  call.bind("slots", [&](Index rank) { return tokens[rank] * top_k; });
  // Each token has a tree of five sums, and a source for each slot.
  require_memory(real(std::reduce(tokens.begin(), tokens.end())) *
                     (5.0 * sizeof(Sum) + real(top_k) * sizeof(Slot)),
                 "the sums");
  const std::vector<View> sums = call.outputs("output", x[0].dtype, {"t", "H"});

  // A row returns to the first slot that went to its rank. The token's other slots stay zero.
  const Plan back = pair_rows(read_lists(call, "recv_cumsum", "recv_indices", "a"),
                              read_lists(call, "send_cumsum", "backward_indices", "slots"), x);
  call.amend("output", [&](Expected& output, Index rank) {
    output.any_nan = true;
    // As PyTorch sums on a GPU: slot k goes to accumulator k mod 4.
    output.sums.assign(tokens[rank], {.rounds_to = x[0].dtype, .terms = {4, {Sum{}}}});
    std::vector<Views> returned(tokens[rank]);
    const std::vector<Index> order = call.any_order(top_k, rank, 0);
    back.for_each_row(rank, [&](Index slot, const Slot& source) {
      const Index k = top_k > 4 ? order[slot % top_k] : slot % top_k;
      const ConstView& row = returned[slot / top_k].emplace_back(x[source.rank].row(source.token));
      std::get<Sum>(output.sums[slot / top_k].terms[k % 4].value).terms.push_back({row});
    });
    for (Index token = 0; token < tokens[rank]; ++token) {
      evaluate_into(output.sums[token], sums[rank].row(token));
      if (top_k <= 4) continue;  // Every order that PyTorch has is then left to right.
      for (const Totals& column : totals_of(returned[token], hidden)) {
        const double error = static_cast<double>(top_k) * 0x1p-24 * column.magnitudes;
        output.bounds.push_back(range_of(narrow(x[0].dtype, Bounded{column.sum, error})));
      }
    }
  });
}

}  // namespace tokenyard::reference::flashinfer
