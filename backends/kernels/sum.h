// The arithmetic: combine, and quantisation to FP8. The build contracts nothing, so the only fused
// multiply-add is the one that is written.
#pragma once

#include "backends/kernels/route.h"

namespace tokenyard::backends::TOKENYARD_SYSTEM {

struct SumRules {
  enum class Order : std::uint8_t {
    slots,
    ranks,           ///< Across nodes, each node's sum is rounded first.
    own_node_first,  ///< Its rows unrounded, then each other node's rounded sum, counting down.
  };

  Order order = Order::slots;
  Index node_size = 1;
  Reals weights = {};  ///< [tokens, top_k], if any.
  /// By one FMA. Otherwise the row, and then its product, is rounded to the output's type.
  bool fuses = false;
  Reals first_bias = {};
  Reals second_bias = {};
};

/// A returned row, as one of a token's top_k terms.
struct alignas(16) Term {
  const std::byte* row = nullptr;  ///< Null if the slot has none.
  float weight = 1;
  /// Consecutive terms of one part are summed and rounded first. -1 is the total itself.
  std::int32_t part = -1;
};

/// Each token's terms, in the order in which they are added.
inline Array<Term> ordered_terms(const Route& route, const SumRules& sum, ArrivedRows returned) {
  const Array<Term> all(*route.wires.system, route.ids.size());
  Term* terms = all.data();
  const Index* ids = route.ids.data();
  const Index* positions = route.positions.data();
  const Rules rules = route.rules;
  const Index top_k = route.top_k;
  const Index nodes = divide_up(rules.ranks, sum.node_size);
  const Index own_node = route.wires.rank / sum.node_size;
  route.wires.system->launch(all.size(), [=] TOKENYARD_KERNEL(Index slot) {
    const auto part_of = [&](Index own) -> Index {
      if (sum.order == SumRules::Order::slots || nodes == 1) return -1;
      const Index node = rules.rank_of(ids[own]) / sum.node_size;
      return sum.order == SumRules::Order::ranks ? node : (own_node - node + nodes) % nodes - 1;
    };
    const Index part = part_of(slot);
    const Index first = slot - slot % top_k;
    Index place = first;
    for (Index other = first; other < first + top_k; ++other) {
      const Index later = sum.order == SumRules::Order::slots ? 0
                          : part_of(other) != part            ? part - part_of(other)
                                                              : ids[slot] - ids[other];
      place += later > 0 || (later == 0 && other < slot) ? 1 : 0;
    }
    terms[place] = {positions[slot] < 0 ? nullptr : returned[positions[slot]],
                    sum.weights.data != nullptr ? sum.weights[slot] : 1,
                    static_cast<std::int32_t>(part)};
  });
  return all;
}

/// A block sums one token's rows, and each thread a `RowPiece` of them at a time.
template <class RowPiece>
struct AddTerms {
  static constexpr int lanes = RowPiece::count;

  const Term* terms;
  int top_k;
  int pieces;
  SumRules rules;
  Reals out;

  TOKENYARD_KERNEL void take(Lanes& total, Lanes row, float weight) const {
    if (rules.weights.data != nullptr && !rules.fuses) {
      for (int i = 0; i < lanes; ++i) {
        if (sizeof(typename RowPiece::Value) == sizeof(float)) row.at[i] = out.rounded(row.at[i]);
        total.at[i] += out.rounded(row.at[i] * weight);
      }
    } else {
      // With a weight of 1 this is the plain sum.
      for (int i = 0; i < lanes; ++i) total.at[i] = fmaf(row.at[i], weight, total.at[i]);
    }
  }

  TOKENYARD_KERNEL Lanes start(Index first) const {
    if (rules.first_bias.data == nullptr && rules.second_bias.data == nullptr) return {};
    Lanes total = rules.first_bias.data != nullptr ? rules.first_bias.load(first, lanes) : Lanes{};
    const Lanes second =
        rules.second_bias.data != nullptr ? rules.second_bias.load(first, lanes) : Lanes{};
    for (int i = 0; i < lanes; ++i) total.at[i] += second.at[i];
    return total;
  }

  /// Adds the terms from `k` on that are of one part, and returns the first that is not.
  TOKENYARD_KERNEL int add_part(Lanes& total, const Term* own, int k, int piece) const {
    for (const int part = own[k].part; k < top_k && own[k].part == part;) {
      // NOLINTBEGIN(modernize-avoid-c-arrays)
      Term batch[loads_in_flight];
      RowPiece held[loads_in_flight] = {};
      // NOLINTEND(modernize-avoid-c-arrays)
      int taken = 0;
      for (int i = 0; i < loads_in_flight; ++i) batch[i] = own[k + i < top_k ? k + i : k];
      for (int i = 0; i < loads_in_flight; ++i) {
        const bool belongs = k + i < top_k && batch[i].part == part;
        taken += belongs ? 1 : 0;
        if (!belongs) batch[i].row = nullptr;
        if (batch[i].row != nullptr)
          held[i] = reinterpret_cast<const RowPiece*>(batch[i].row)[piece];
      }
      for (int i = 0; i < loads_in_flight; ++i) {
        if (batch[i].row != nullptr) take(total, held[i].lanes(), batch[i].weight);
      }
      k += taken;
    }
    return k;
  }

  TOKENYARD_KERNEL void operator()(Index token, int thread, int threads) const {
    const Term* own = terms + token * top_k;
    for (int piece = thread; piece < pieces; piece += threads) {
      const Index first = (token * pieces + piece) * lanes;
      Lanes total = start(first);
      for (int k = 0; k < top_k;) {
        if (own[k].row == nullptr) {
          ++k;
        } else if (own[k].part < 0) {
          k = add_part(total, own, k, piece);
        } else {
          Lanes part;
          k = add_part(part, own, k, piece);
          for (int i = 0; i < lanes; ++i) total.at[i] += out.rounded(part.at[i]);
        }
      }
      out.store(first, lanes, total);
    }
  }
};

/// The terms' rows are of `dtype`.
inline void add_terms(System& system, const Array<Term>& terms, const SumRules& rules, DType dtype,
                      const View& out) {
  if (out.rows() == 0) return;
  const auto add = [&]<class RowPiece>(RowPiece /*kind*/) {
    const Index pieces = out.row_size() / RowPiece::count;
    system.launch_rows(out.rows(), pieces,
                       AddTerms<RowPiece>{terms.data(), static_cast<int>(terms.size() / out.rows()),
                                          static_cast<int>(pieces), rules, Reals(out)});
  };
  const bool wide = Reals(nullptr, dtype).wide;
  if (lanes_for(out.row_size()) == 8) {
    wide ? add(Piece<true, 8>{}) : add(Piece<false, 8>{});
  } else {
    wide ? add(Piece<true, 1>{}) : add(Piece<false, 1>{});
  }
}

/// Sends the received rows back, and sums them into `out`. Returns them, in the order they left in.
inline Arrivals combine(const Route& route, const SumRules& rules, const ConstView& received,
                        const View& out) {
  const Arrivals returned = route.wires.reversed().exchange(
      MessageTag::rows, received.data, out.row_size() * bits_of(received.dtype) / 8);
  add_terms(*route.wires.system, ordered_terms(route, rules, returned.rows), rules, received.dtype,
            out);
  return returned;
}

/// Quantises the BF16 rows in blocks of 128, as DeepEP does, and sends codes and scales. Scales of
/// I32 are exponent fields.
inline void send_fp8(const Route& route, const ConstView& tokens, bool round_scale,
                     const View& codes, const View& scales) {
  System& system = *route.wires.system;
  const Reals values(tokens);
  const Index runs = tokens.size() / 8;
  const Array<float> all_largest(system, runs);
  float* largest = all_largest.data();
  system.launch(runs, [=] TOKENYARD_KERNEL(Index run) {
    float most = 1e-4F;
    for (const float value : values.load(8 * run, 8).at)
      most = fmaxf(most, fabsf(value) > 0 ? fabsf(value) : 0);
    largest[run] = most;
  });

  const Index scale_bytes = scales.dtype == DType::f32 ? 4 : 1;
  const Array<std::byte> all_codes(system, tokens.size());
  const Array<std::byte> all_scales(system, runs / 16 * scale_bytes);
  std::byte* code_words = all_codes.data();
  std::byte* stored = all_scales.data();
  system.launch(runs / 2, [=] TOKENYARD_KERNEL(Index word) {
    const Index block = word / 8;
    float most = 0;
    for (Index run = 16 * block; run < 16 * block + 16; ++run) most = fmaxf(most, largest[run]);
    float scale = most * (1.0F / 448);
    float factor = 448 / most;
    const std::uint32_t field = (same_bits<std::uint32_t>(scale) + 0x7FFFFF) >> 23;
    if (round_scale) {
      scale = same_bits<float>(field << 23);
      factor = same_bits<float>((254 - field) << 23);
    }
    if (word % 8 == 0 && scale_bytes == 4) reinterpret_cast<float*>(stored)[block] = scale;
    if (word % 8 == 0 && scale_bytes == 1) stored[block] = static_cast<std::byte>(field);
    Word packed{};
    for (Index half = 0; half < 2; ++half) {
      const Lanes lanes = values.load(16 * word + 8 * half, 8);
      for (Index i = 0; i < 8; ++i)
        packed.parts[2 * half + i / 4] |= std::uint32_t{to_e4m3(lanes.at[i] * factor)}
                                          << (i % 4 * 8);
    }
    reinterpret_cast<Word*>(code_words)[word] = packed;
  });
  route.wires.send(MessageTag::rows, code_words, tokens.row_size(), codes.data);
  route.wires.send(MessageTag::rows, stored, tokens.row_size() / 128 * scale_bytes, scales.data);
}

}  // namespace tokenyard::backends::TOKENYARD_SYSTEM
