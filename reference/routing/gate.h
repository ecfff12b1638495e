// Top-k gates, in float or double. A gate picks the experts with the largest keys, and gives each a
// weight, which need not be its key.
#pragma once

#include <array>
#include <cstdint>

#include "core/error.h"
#include "reference/arithmetic/differentiable.h"

namespace tokenyard::reference {

struct Gate {
  enum class Score : std::uint8_t {
    softmax,            ///< Over all experts.
    softmax_of_chosen,  ///< The keys are the logits themselves.
    sigmoid,
    sqrt_softplus,
    /// Phi-MoE's. The keys are the logits, and a weight is a softmax over those that are within 2%
    /// of its own, and not yet chosen.
    sparse_mixer,
  };

  Index top_k = 1;
  Score score = Score::softmax;
  /// Divides the weights by their sum, plus 1e-20 for a sigmoid or a softplus.
  bool renormalize = false;
  double scale = 1;              ///< Applied last.
  std::vector<float> bias = {};  ///< Is added to the keys.

  /// The experts form `groups` runs. A group's value is the sum of its `group_keys` largest keys,
  /// and only the `top_groups` best groups can be chosen from.
  Index groups = 1;
  Index top_groups = 1;
  Index group_keys = 1;
  DType group_value_dtype = DType::f32;
  /// The key of an expert in a group that was not kept: 0, or else minus infinity.
  bool dropped_key_is_zero = false;

  bool keys_are_logits = false;  ///< Otherwise they are the scores.

  /// If set, it chooses in place of the keys, from the scores without the bias.
  std::function<Matrix<Index>(const Matrix<float>& scores)> choose = {};
};

inline constexpr std::array<Choice<Gate::Score>, 4> score_names = {
    {{"softmax", Gate::Score::softmax},
     {"sigmoid", Gate::Score::sigmoid},
     {"sqrt-softplus", Gate::Score::sqrt_softplus},
     {"sparse-mixer", Gate::Score::sparse_mixer}}};

/// Throws InputError if the gate cannot choose among so many experts.
void validate(const Gate& gate, Index experts);

/// Throws InputError for a row that has no scores.
template <class Real>
void check_logits(Gate::Score score, const Matrix<Real>& logits);

/// [tokens, experts]: the keys, but for the bias.
template <class Real>
Matrix<Real> scores_for(Gate::Score score, const Matrix<Real>& logits);

/// For a choice that was made elsewhere. Throws InputError unless each token has a row of `top_k`
/// ids or fewer, which are distinct experts or else -1.
void check_choice(const Matrix<Index>& ids, Index tokens, Index top_k, Index experts);

// The steps of one token's choice.

template <class Real>
std::vector<Real> keys_of(const Gate& gate, std::span<const Real> logits);

template <class Real>
std::vector<Real> group_values(const Gate& gate, std::span<const Real> keys);

/// The experts of the best groups, by descending key: the first `count` of them, or all.
template <class Real>
std::vector<Index> best_experts(const Gate& gate, std::span<const Real> keys, Index count);

/// [tokens, top_k], by descending key; the lower group and the lower expert win ties. Throws
/// InputError for an invalid gate, or for a row whose keys are not numbers.
template <class Real>
std::vector<Index> choose_experts(const Gate& gate, const Matrix<Real>& logits);

/// [tokens, top_k]. The choice is a constant, so nothing flows back through it, or to the bias.
template <class Real>
Differentiable<Matrix<Real>> gate_weights(const Gate& gate, const Matrix<Real>& logits,
                                          const std::vector<Index>& ids);

/// With bounds, for a gate that may round each step to `dtype`.
Differentiable<Matrix<Bounded>> gate_weights(const Gate& gate, const Matrix<Bounded>& logits,
                                             const std::vector<Index>& ids, DType dtype);

/// Whether such a gate could choose other experts for that token.
bool is_near_tie(const Gate& gate, std::span<const Bounded> logits, DType dtype);

/// The loss of the Switch Transformer, for top-k: E times the sum over experts of their share of
/// the slots times their mean probability. It is 1 when either is even. Sigmoids are first divided
/// by their sum. The shares are constants.
template <class Real>
Differentiable<Real, Matrix<Real>> balance_loss(const Gate& gate, const Matrix<Real>& logits,
                                                const std::vector<Index>& ids);

/// DeepSeek-V3's balancing without a loss: each expert's bias moves by `rate`, up if its load is
/// below the mean and down if it is above.
void update_bias(std::span<float> bias, std::span<const Index> loads, float rate);

}  // namespace tokenyard::reference
