#include "reference/exchange/exchange.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/number.h"

namespace tokenyard {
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
  for (Index rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    for (Index row = 0; row < plan.received_rows(rank); ++row) {
      const std::span<std::byte> bytes = received[rank].row(row).bytes();
      if (const auto& source = plan.ranks[rank].sources[row]) {
        std::ranges::copy(tokens[source->rank].row(source->token).bytes(), bytes.begin());
      } else {
        std::ranges::fill(bytes, std::byte{0});
      }
    }
  }
}

void combine(const Plan& plan, const SumRule& rule, std::span<const ConstView> received,
             std::span<const View> tokens) {
  check_shapes(plan, tokens, received);
  for (Index rank = 0; rank < std::ssize(plan.ranks); ++rank) {
    for (Index token = 0; token < plan.tokens(rank); ++token) {
      std::vector<Contribution> rows;
      for (Index k = 0; k < plan.top_k; ++k) {
        const Slot slot{rank, token, k};
        const std::optional<Place> place = plan.places(rank, token)[k];
        if (place && plan.ranks[place->rank].sources[place->row] == slot) {
          rows.push_back({slot, *place, received[place->rank].row(place->row)});
        }
      }
      const View result = tokens[rank].row(token);
      store(evaluate(rule(rank, token, std::move(rows)), result.size()), result);
    }
  }
}

}  // namespace tokenyard
