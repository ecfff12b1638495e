// Stable orderings: of two equal keys, the earlier comes first.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "core/index.h"

namespace tokenyard::reference {

/// The positions of the `count` first keys in the order that `before` gives. No key may be a NaN.
template <class Key, class Before>
std::vector<Index> ranking(std::span<const Key> keys, Index count, const Before& before) {
  // A gate wants a few of many, and most of those lose to the last that is kept.
  if (count > 0 && count <= 16) {
    std::vector<Index> few(count);
    for (Index i = 0; i < std::ssize(keys); ++i) {
      if (i >= count && !before(keys[i], keys[few.back()])) continue;
      Index place = std::min(i, count - 1);
      for (; place > 0 && before(keys[i], keys[few[place - 1]]); --place)
        few[place] = few[place - 1];
      few[place] = i;
    }
    return few;
  }
  std::vector<Index> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::partial_sort(order.begin(), order.begin() + count, order.end(), [&](Index a, Index b) {
    return keys[a] == keys[b] ? a < b : before(keys[a], keys[b]);
  });
  order.resize(count);
  return order;
}

template <class Key>
std::vector<Index> ascending(std::span<const Key> keys) {
  return ranking(keys, std::ssize(keys), std::less{});
}

/// The positions of the `count` largest keys, the largest first.
template <class Key>
std::vector<Index> top(std::span<const Key> keys, Index count) {
  return ranking(keys, count, std::greater{});
}

/// The values of `own`, with as many as can be at the positions that they have in `seen`.
inline std::vector<Index> nearest_order(std::span<const Index> own, std::span<const Index> seen) {
  std::vector<Index> order(own.begin(), own.end());
  std::vector<bool> settled(order.size());
  for (std::size_t i = 0; i < std::min(order.size(), seen.size()); ++i) {
    for (std::size_t j = 0; j < order.size() && !settled[i]; ++j) {
      if (settled[j] || order[j] != seen[i]) continue;
      std::swap(order[i], order[j]);
      settled[i] = true;
    }
  }
  return order;
}

}  // namespace tokenyard::reference
