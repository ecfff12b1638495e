#include "reference/exchange/exchange.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/parallel.h"
#include "reference/exchange/fast_rows.h"

namespace tokenyard::reference {
namespace {

template <class Tokens, class Received>
void check_shapes(const Plan& plan, std::span<const Tokens> tokens,
                  std::span<const Received> received) {
  if (tokens.size() != plan.ranks.size() || received.size() != plan.ranks.size()) {
    throw InputError(fmt::format("each of the {} ranks needs its tensors", plan.ranks.size()));
  }
  for (Index rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    for (const ConstView& view : {ConstView(tokens[rank]), ConstView(received[rank])}) {
      if (view.shape.empty() || view.dtype != tokens[0].dtype ||
          view.row_size() != tokens[0].row_size()) {
        throw InputError(fmt::format("rank {}: the rows of {} differ from rank 0's, of {}", rank,
                                     describe(view.dtype, view.shape),
                                     describe(tokens[0].dtype, tokens[0].shape)));
      }
    }
    if (tokens[rank].rows() != plan.tokens(rank)) {
      throw InputError(fmt::format("rank {}: {} rows are given for {} routed tokens", rank,
                                   tokens[rank].rows(), plan.tokens(rank)));
    }
    if (received[rank].rows() < plan.received_rows(rank)) {
      throw InputError(fmt::format("rank {} receives {} rows, but its tensor has only {}", rank,
                                   plan.received_rows(rank), received[rank].rows()));
    }
  }
}

}  // namespace

void dispatch(const Plan& plan, std::span<const ConstView> tokens, std::span<const View> received) {
  check_shapes(plan, tokens, received);
  const Index bytes = tokens.empty() ? 0 : tokens[0].row_bytes();
  // By sender and token, so that a token is read once for all its copies.
  std::vector<std::vector<std::pair<Index, std::byte*>>> copies(plan.ranks.size());
  Index total = 0;
  for (Index rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    plan.for_each_row(rank, [&](Index row, const Slot& source) {
      copies[source.rank].emplace_back(source.token, received[rank].data + row * bytes);
      total += bytes;
    });
  }
  constexpr Index max_cached = 32 << 20;
  for_each_index(std::ssize(copies), [&](Index rank) {
    std::ranges::sort(copies[rank]);
    for (const auto& [token, to] : copies[rank]) {
      const std::span from(tokens[rank].data + token * bytes, bytes);
      if (total > max_cached) {
        stream_copy(from, to);
      } else {
        std::ranges::copy(from, to);
      }
    }
    end_streaming();
  });
}

std::vector<Contribution> contributions(const Plan& plan, std::span<const ConstView> received,
                                        Index rank, Index token) {
  std::vector<Contribution> rows;
  rows.reserve(plan.top_k);
  for (Index k = 0; k < plan.top_k; ++k) {
    const Slot slot{rank, token, k};
    const std::optional<Place> place = plan.places(rank, token)[k];
    if (place && plan.ranks[place->rank].sources[place->row] == slot) {
      rows.push_back({slot, *place, received[place->rank].row(place->row)});
    }
  }
  return rows;
}

SumRule in_slot_order(DType rounds_to) {
  return [=](Index /*rank*/, Index /*token*/, const std::vector<Contribution>& rows) {
    Sum sum{.rounds_to = rounds_to};
    sum.terms.reserve(rows.size());
    for (const Contribution& row : rows) sum.terms.push_back({row.row});
    return sum;
  };
}

void combine(const Plan& plan, const SumRule& rule, std::span<const ConstView> received,
             std::span<const View> tokens) {
  check_shapes(plan, tokens, received);
  for (Index rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    for_each_index(plan.tokens(rank), [&](Index token) {
      evaluate_into(rule(rank, token, contributions(plan, received, rank, token)),
                    tokens[rank].row(token));
    });
  }
}

}  // namespace tokenyard::reference
