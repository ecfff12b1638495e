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
struct Term {
  Index row;  ///< -1 if the slot has none.
  Index slot;
  Index part;  ///< Consecutive terms of one part are summed and rounded first. -1 is the total
               ///< itself.
  Index key;
};

/// Each token's terms, in the order in which they are added.
inline Array<Term> ordered_terms(const Route& route, const SumRules& sum) {
  const Array<Term> all(*route.wires.system, route.ids.size());
  Term* terms = all.data();
  const Index* ids = route.ids.data();
  const Index* rows = route.positions.data();
  const Rules rules = route.rules;
  const Index top_k = route.top_k;
  const Index nodes = divide_up(rules.ranks, sum.node_size);
  const Index own_node = route.rank / sum.node_size;
  route.wires.system->launch(route.tokens, [=] TOKENYARD_KERNEL(Index token) {
    for (Index slot = token * top_k; slot < (token + 1) * top_k; ++slot) {
      const Index node = rules.rank_of(ids[slot]) / sum.node_size;
      const Index steps_back = (own_node - node + nodes) % nodes;
      Term term{rows[slot], slot, -1, slot};
      if (sum.order == SumRules::Order::ranks)
        term = {rows[slot], slot, nodes > 1 ? node : -1, ids[slot]};
      if (sum.order == SumRules::Order::own_node_first) {
        term = {rows[slot], slot, steps_back - 1,
                steps_back * rules.ranks * rules.local_experts + ids[slot]};
      }
      Index place = slot;
      for (; place > token * top_k && terms[place - 1].key > term.key; --place)
        terms[place] = terms[place - 1];
      terms[place] = term;
    }
  });
  return all;
}

/// For each token and run of `lanes` columns.
struct AddTerms {
  const Term* terms;
  Index top_k;
  Index columns;
  Index lanes;
  SumRules rules;
  Reals rows;
  Reals out;

  TOKENYARD_KERNEL void take(Lanes& total, const Term& term, Index column) const {
    const Lanes row = rows.load(term.row * columns + column, lanes);
    const float weight = rules.weights.data != nullptr ? rules.weights[term.slot] : 1;
    for (Index i = 0; i < 8; ++i) {
      if (rules.fuses) {
        total.at[i] = fmaf(row.at[i], weight, total.at[i]);
      } else {
        total.at[i] += rules.weights.data != nullptr ? out.rounded(out.rounded(row.at[i]) * weight)
                                                     : row.at[i];
      }
    }
  }

  TOKENYARD_KERNEL Lanes start(Index first) const {
    if (rules.first_bias.data == nullptr && rules.second_bias.data == nullptr) return {};
    Lanes total = rules.first_bias.data != nullptr ? rules.first_bias.load(first, lanes) : Lanes{};
    const Lanes second =
        rules.second_bias.data != nullptr ? rules.second_bias.load(first, lanes) : Lanes{};
    for (Index i = 0; i < 8; ++i) total.at[i] += second.at[i];
    return total;
  }

  TOKENYARD_KERNEL void operator()(Index element) const {
    const Index first = element * lanes;
    const Term* own = terms + first / columns * top_k;
    Lanes total = start(first);
    Lanes part;
    Index open = -1;
    for (Index k = 0; k <= top_k; ++k) {
      if (k < top_k && own[k].row < 0) continue;
      const Index next = k < top_k ? own[k].part : -1;
      if (open >= 0 && open != next) {
        for (Index i = 0; i < 8; ++i) total.at[i] += out.rounded(part.at[i]);
        part = {};
      }
      open = next;
      if (k < top_k) take(open >= 0 ? part : total, own[k], first % columns);
    }
    out.store(first, lanes, total);
  }
};

inline void add_terms(System& system, const Array<Term>& terms, const SumRules& rules, Reals rows,
                      const View& out) {
  if (out.rows() == 0) return;
  const Index lanes = lanes_for(out.row_size());
  system.launch(out.size() / lanes, AddTerms{terms.data(), terms.size() / out.rows(),
                                             out.row_size(), lanes, rules, rows, Reals(out)});
}

/// Sends the received rows back, and sums them into `out`. Returns them, in the order they left in.
inline Array<std::byte> combine(const Route& route, const SumRules& rules,
                                const ConstView& received, const View& out) {
  const Array<std::byte> returned = route.wires.reversed().carry(
      MessageTag::rows, received.data, out.row_size() * bits_of(received.dtype) / 8);
  add_terms(*route.wires.system, ordered_terms(route, rules), rules,
            {returned.data(), received.dtype}, out);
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
