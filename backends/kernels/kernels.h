// The steps of the exchange. Each is called once for each element, in any order, and no two
// elements write to the same place. Nothing here comes from the reference, not even rounding.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/index.h"

namespace tokenyard::kernels {

/// Where kernels run: here, in a loop on the host.
template <class Kernel>
void launch(Index elements, const Kernel& kernel) {
  for (Index element = 0; element < elements; ++element) kernel(element);
}

using Bf16 = std::uint16_t;

inline float widen(Bf16 value) { return std::bit_cast<float>(std::uint32_t{value} << 16); }

/// To nearest, ties to even.
inline Bf16 narrow(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  if ((bits & 0x7FFFFFFF) > 0x7F800000) return 0x7FC0;
  return static_cast<Bf16>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

/// Which tokens go to which ranks, as an exclusive scan over [ranks, tokens] with the total at its
/// end. So a copy's entry is its row in the send buffer.
struct Copies {
  const Index* scan;
  Index tokens;

  bool exists(Index rank, Index token) const { return row(rank, token + 1) > row(rank, token); }
  Index row(Index rank, Index token) const { return scan[rank * tokens + token]; }
};

/// For each (rank, token): 1 if the token has an expert on the rank.
struct MarkCopies {
  const Index* ids;
  Index tokens;
  Index top_k;
  Index local_experts;
  Index* marks;

  void operator()(Index element) const {
    marks[element] = 0;
    for (Index k = 0; k < top_k; ++k) {
      const Index id = ids[element % tokens * top_k + k];
      if (id >= 0 && id / local_experts == element / tokens) marks[element] = 1;
    }
  }
};

/// For each (rank, token): copies the token's row to the send buffer, if it goes there.
struct Pack {
  Copies copies;
  const std::byte* rows;
  Index row_bytes;
  std::byte* buffer;

  void operator()(Index element) const {
    const Index rank = element / copies.tokens;
    const Index token = element % copies.tokens;
    if (!copies.exists(rank, token)) return;
    std::memcpy(buffer + copies.row(rank, token) * row_bytes, rows + token * row_bytes, row_bytes);
  }
};

/// For each output row: lists its experts on this rank as ascending local ids, with their weights.
struct ListLocalExperts {
  const Index* ids;
  const float* weights;
  Index received;
  Index top_k;
  Index first_expert;
  Index local_experts;
  Index* local_ids;
  float* local_weights;

  void operator()(Index row) const {
    const Index first = row * top_k;
    Index least = first_expert;
    for (Index cell = first; cell < first + top_k; ++cell) {
      Index next = first_expert + local_experts;
      local_ids[cell] = -1;
      local_weights[cell] = 0;
      for (Index slot = first; row < received && slot < first + top_k; ++slot) {
        if (ids[slot] < least || ids[slot] >= next) continue;
        next = ids[slot];
        local_ids[cell] = next - first_expert;
        local_weights[cell] = weights[slot];
      }
      least = next + 1;
    }
  }
};

/// For each local expert: how many rows list it.
struct CountRows {
  const Index* local_ids;
  Index cells;
  std::int32_t* counts;

  void operator()(Index expert) const {
    counts[expert] = 0;
    for (Index cell = 0; cell < cells; ++cell) counts[expert] += local_ids[cell] == expert ? 1 : 0;
  }
};

/// For each (token, column): adds up the rows that came back, in NCCL EP's order. That is the own
/// node's one by one, then a BF16 sum for each other node, counting down.
struct SumByNode {
  Copies copies;
  const Bf16* returned;
  Index hidden;
  Index own_node;
  Index nodes;
  Index ranks_per_node;
  Bf16* tokens;

  void operator()(Index element) const {
    float total = node_sum(own_node, element);
    for (Index node = own_node + nodes - 1; node > own_node; --node) {
      total += widen(narrow(node_sum(node % nodes, element)));
    }
    tokens[element] = narrow(total);
  }

  float node_sum(Index node, Index element) const {
    const Index token = element / hidden;
    float sum = 0;
    for (Index rank = node * ranks_per_node; rank < (node + 1) * ranks_per_node; ++rank) {
      if (!copies.exists(rank, token)) continue;
      sum += widen(returned[copies.row(rank, token) * hidden + element % hidden]);
    }
    return sum;
  }
};

}  // namespace tokenyard::kernels
