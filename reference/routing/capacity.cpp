#include "reference/routing/capacity.h"

#include <cmath>
#include <utility>

#include "reference/routing/ranking.h"

namespace tokenyard::reference {

Index expert_capacity(Index tokens, Index top_k, Index experts, double factor) {
  const double even_share = static_cast<double>(tokens * top_k) / static_cast<double>(experts);
  return static_cast<Index>(std::min(std::ceil(even_share * factor), 0x1p62));
}

Matrix<Index> mark_tokens(const Matrix<float>& priority, const Matrix<Index>& preference,
                          Index capacity) {
  using Key = std::pair<float, Index>;
  const Matrix<Key> keys =
      transposed(elementwise([](float a, Index b) { return Key{a, b}; }, priority, preference));
  Matrix<Index> marks{priority.rows, priority.columns};
  for (Index expert = 0; expert < keys.rows; ++expert) {
    for (const Index token : top(keys.row(expert), std::min(capacity, keys.columns))) {
      marks(token, expert) = 1;
    }
  }
  return marks;
}

std::vector<Index> top_columns(const Matrix<float>& values, Index count) {
  std::vector<Index> columns;
  for (Index row = 0; row < values.rows; ++row) {
    std::ranges::copy(top(values.row(row), count), std::back_inserter(columns));
  }
  return columns;
}

Queued queue_tokens(const Matrix<float>& probabilities, Index top_k, Index capacity,
                    bool by_probability) {
  const std::vector<Index> ids = top_columns(probabilities, top_k);
  Queued queued{ids, std::vector<Index>(ids.size()), ids};
  std::vector<float> priorities(probabilities.rows);
  for (Index token = 0; by_probability && token < probabilities.rows; ++token) {
    priorities[token] = probabilities(token, ids[token * top_k]);
  }
  const std::vector<Index> order = top<float>(priorities, probabilities.rows);
  std::vector<Index> claims(probabilities.columns);
  for (Index k = 0; k < top_k; ++k) {
    for (const Index token : order) {
      const Index slot = token * top_k + k;
      queued.positions[slot] = claims[ids[slot]]++;
      if (queued.positions[slot] >= capacity) queued.kept_ids[slot] = -1;
    }
  }
  return queued;
}

}  // namespace tokenyard::reference
