// The shape of a model. docs/models.md describes each field.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "sim/row_format.h"

namespace tokenyard {

/// The layers of one kind that mix a sequence's tokens.
struct Attention {
  enum class Kind : std::uint8_t {
    gqa,      ///< Keeps a key and a value for each token and each of `kv_heads`.
    sliding,  ///< The same, for the last `window` tokens.
    mla,      ///< Keeps one latent row for each token.
    linear,   ///< Keeps a state of fixed size: Mamba-2, and the gated delta rules.
  };

  Kind kind = Kind::gqa;
  Index layers = 0;
  Index heads = 1;
  Index kv_heads = 1;
  Index head_dim = 1;  ///< Of a key. In MLA, without `rope_dim`.
  Index value_dim = 1;
  bool output_gate = false;
  Index window = 0;
  Index query_rank = 0;  ///< 0 if queries are not compressed.
  Index kv_rank = 0;
  Index rope_dim = 0;
};

/// In the order of Attention::Kind.
inline constexpr std::array<std::string_view, 4> attention_kinds = {"gqa", "sliding", "mla",
                                                                    "linear"};

struct Model {
  std::string name;
  Index hidden = 0;  ///< The width of the rows that the experts take and give.
  Index experts = 0;
  Index top_k = 0;
  Index expert_intermediate = 0;
  RowFormat expert_format = wide;
  bool gated = true;  ///< Three matrices to an expert; else two.
  Index groups = 1;
  Index top_groups = 1;

  // Only a whole step needs the rest. A count is 0 if it is not known.
  Index width = hidden;  ///< Of the model's own rows. A latent MoE projects them down to `hidden`.
  Index moe_layers = 0;
  Index dense_layers = 0;
  Index dense_intermediate = 0;
  Index shared_experts = 0;
  Index shared_intermediate = 0;  ///< Of each.
  Index vocabulary = 0;
  bool tied_embeddings = false;
  RowFormat format = wide;  ///< Of attention, shared experts and dense layers.
  std::vector<Attention> attention = {};

  /// Of the rows that an expert's first product gives.
  Index first_width() const { return expert_intermediate * (gated ? 2 : 1); }
  Index attention_layers() const {
    Index layers = 0;
    for (const Attention& kind : attention) layers += kind.layers;
    return attention.empty() ? moe_layers + dense_layers : layers;
  }
};

}  // namespace tokenyard
