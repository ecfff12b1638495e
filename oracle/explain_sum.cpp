#include "oracle/explain_sum.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/number.h"

namespace tokenyard::oracle {
namespace {

using Doubles = std::vector<double>;

struct Leaf {
  ConstView row;
  double weight;
  Doubles values;
};

void flatten(const reference::Sum& sum, std::vector<Leaf>& leaves) {
  for (const reference::Sum::Term& term : sum.terms) {
    if (const auto* row = std::get_if<ConstView>(&term.value)) {
      leaves.push_back({*row, term.weight, load<double>(*row)});
    } else {
      flatten(std::get<reference::Sum>(term.value), leaves);
    }
  }
}

bool rounds_parts(const reference::Sum& sum) {
  return sum.step == reference::Sum::Step::rounded_product ||
         std::ranges::any_of(sum.terms, [](const reference::Sum::Term& term) {
           const reference::Sum* part = std::get_if<reference::Sum>(&term.value);
           return part != nullptr && part->rounds_to != DType::f32;
         });
}

/// An input's row, and where it is.
struct Origin {
  std::string input;
  Index rank = 0;
  Index row = 0;
};

Origin origin_of(const Capture& capture, const ConstView& row) {
  // An input without a rank is named as the first rank's.
  for (Index rank = -1; rank < std::ssize(capture.ranks); ++rank) {
    for (const auto& [name, tensor] : (rank < 0 ? capture.common : capture.ranks[rank]).inputs) {
      const auto bytes = tensor.view().bytes();
      if (std::less{}(row.data, bytes.data()) ||
          !std::less{}(row.data, bytes.data() + bytes.size()))
        continue;
      return {name, std::max<Index>(rank, 0), (row.data - bytes.data()) / std::ssize(row.bytes())};
    }
  }
  return {};
}

class SumCase {
 public:
  explicit SumCase(const WrongRowContext& wrong)
      : suspect_(wrong),
        sum_(wrong.expected.sums.at(wrong.where.row)),
        got_(load<double>(wrong.got)),
        token_(fmt::format("token {} of rank {}", wrong.where.row, wrong.where.rank)) {
    flatten(sum_, leaves_);
    exact_ = total([](const Leaf& leaf) { return leaf.weight; });
    magnitudes_.resize(got_.size());
    for (const Leaf& leaf : leaves_) {
      for (std::size_t i = 0; i < got_.size(); ++i)
        magnitudes_[i] += std::fabs(leaf.weight * leaf.values[i]);
    }
  }

  /// Faults that give particular bits.
  std::optional<Explanation> by_rounding() const {
    const DType dtype = suspect_.got.dtype;
    const std::vector<float> want = load(suspect_.want);
    if (gives(want, [](float value) { return value == 0 ? 0.0F : value; }) ||
        gives(want, [](float value) { return value == 0 ? -0.0F : value; })) {
      return Explanation{"sign-of-zero",
                         token_ + " differs only in the signs of zeros: a sum must start from +0"};
    }
    reference::Sum changed = sum_;
    changed.rounds_to = DType::f32;
    const std::vector<float> unrounded = evaluate(changed, std::ssize(got_));
    if (dtype != DType::f32 && is_cut_off(unrounded, dtype)) {
      return Explanation{
          "truncation",
          fmt::format("{} has the right sum, cut off to {} where it must be rounded to nearest",
                      token_, name_of(dtype))};
    }
    if (dtype == DType::bf16 && gives(unrounded, [](float value) {
          return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x8000) & 0xFFFF0000);
        })) {
      return Explanation{
          "ties-away",
          token_ + " has the right sum, with ties rounded away from zero and not to even"};
    }
    if (gives(want, [](float value) {
          return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
        })) {
      return Explanation{"flushed-subnormals", token_ + " has zeros where its sums are subnormal"};
    }
    changed = {dtype, reference::Sum::Step::narrow_add};
    for (const Leaf& leaf : leaves_)
      changed.terms.push_back({leaf.row, static_cast<float>(leaf.weight)});
    if (!is_near(exact_, rounds_parts(sum_)) &&
        gives(evaluate(changed, std::ssize(got_)), std::identity{})) {
      return Explanation{"narrow-accumulation",
                         fmt::format("{} is summed in {}, where the accumulator must be FP32",
                                     token_, name_of(dtype))};
    }
    return std::nullopt;
  }

  std::optional<Explanation> by_type() const {
    for (std::size_t i = 0; i < got_.size(); ++i) {
      if (std::isnan(exact_[i]) && std::isfinite(got_[i]))
        return Explanation{"nan-lost", token_ + " is finite where one of its terms is a NaN"};
    }
    for (const DType narrower : {DType::bf16, DType::f16}) {
      const auto is_rounded = [&](double got, double exact) {
        return got == round_to(narrower, static_cast<float>(got)) &&
               std::fabs(got - exact) <= 1.01 * unit_roundoff(narrower) * std::fabs(exact);
      };
      if (suspect_.got.dtype == DType::f32 && std::ranges::equal(got_, exact_, is_rounded))
        return Explanation{"wrong-type",
                           fmt::format("{} is stored as f32, but has been rounded to {}", token_,
                                       name_of(narrower))};
    }
    return std::nullopt;
  }

  std::optional<Explanation> by_order() const {
    // A bound already allows every order.
    if (suspect_.expected.bounds.empty() && is_near(exact_, rounds_parts(sum_))) {
      return Explanation{
          "other-order",
          token_ +
              " has all its terms, and is as near to their true sum as the contract's order is"};
    }
    if (is_near(exact_, true, static_cast<double>(leaves_.size()))) {
      return Explanation{"narrow-accumulation",
                         token_ +
                             " has all its terms, but a product or a partial sum was rounded that "
                             "the contract keeps in FP32"};
    }
    return std::nullopt;
  }

  /// Faults that change what is summed.
  std::optional<Explanation> by_terms() const {
    for (const Leaf& leaf : leaves_) {
      if (is_near(plus(exact_, -leaf.weight, leaf.values), true))
        return Explanation{"missing-contribution", token_ + " lacks " + name(leaf)};
      if (leaves_.size() > 1 && is_near(plus(exact_, leaf.weight, leaf.values), true))
        return Explanation{"doubled-contribution", token_ + " counts " + name(leaf) + " twice"};
    }
    if (leaves_.empty()) return std::nullopt;
    if (is_near(total([](const Leaf& leaf) { return leaf.weight * leaf.weight; }), true))
      return Explanation{"weights-twice", token_ + " has each weight applied twice"};
    if (is_near(total([](const Leaf&) { return 1.0; }), true))
      return Explanation{"weights-missing",
                         token_ + " is the plain sum of its rows, without their weights"};
    if (const auto factor = common_factor(exact_, got_, 0x1p-6); factor && leaves_.size() > 1) {
      return Explanation{"scaled",
                         fmt::format("{} is {:.4g} times its right value", token_, *factor)};
    }
    for (const Leaf& leaf : leaves_) {
      const auto weight = common_factor(
          leaf.values, plus(plus(got_, -1, exact_), leaf.weight, leaf.values), 0x1p-4);
      if (weight && std::fabs(*weight - leaf.weight) > 0x1p-4 * std::fabs(leaf.weight))
        return Explanation{"wrong-weight",
                           fmt::format("{} has {} with the weight {:.3g}, not {:.3g}", token_,
                                       name(leaf), *weight, leaf.weight)};
    }
    return std::nullopt;
  }

  /// Tries the other rows of the same input, beside each term or in place of it.
  std::optional<Explanation> by_strangers() const {
    if (leaves_.empty()) return std::nullopt;
    const std::string input = origin_of(suspect_.capture, leaves_.back().row).input;
    Index budget = 1 << 24;
    for (Index rank = 0; rank < std::ssize(suspect_.capture.ranks) && !input.empty(); ++rank) {
      const ConstView all = suspect_.capture.find(&RankCall::inputs, rank, input)->view();
      const ConstView rows{all.data, all.dtype, {all.size() / std::ssize(got_), std::ssize(got_)}};
      for (Index row = 0; row < rows.rows() && (budget -= std::ssize(got_)) > 0; ++row) {
        if (auto found = with_stranger(load<double>(rows.row(row)),
                                       fmt::format("row {} of rank {}", row, rank)))
          return found;
      }
    }
    return std::nullopt;
  }

  std::optional<Explanation> by_poison() const {
    for (std::size_t i = 0; i < got_.size(); ++i) {
      if (!std::isfinite(got_[i]) && std::isfinite(exact_[i]) && magnitudes_[i] < 0x1p100) {
        return Explanation{"padding-leak", token_ +
                                               " is not finite though all its terms are: a spare "
                                               "row or a dirty buffer got into it"};
      }
    }
    return std::nullopt;
  }

 private:
  std::optional<Explanation> with_stranger(const Doubles& other, const std::string& called) const {
    if (is_near(plus(exact_, 1, other), true))
      return Explanation{"extra-contribution",
                         token_ + " also has " + called + ", which is not its own"};
    for (const Leaf& leaf : leaves_) {
      if (is_near(plus(plus(exact_, -leaf.weight, leaf.values), leaf.weight, other), true)) {
        return Explanation{"wrong-contribution",
                           token_ + " has " + called + " in place of " + name(leaf)};
      }
    }
    return std::nullopt;
  }

  std::string name(const Leaf& leaf) const {
    const Origin origin = origin_of(suspect_.capture, leaf.row);
    return origin.input.starts_with("bias")
               ? "its " + origin.input
               : fmt::format("its contribution from rank {} (row {} there)", origin.rank,
                             origin.row);
  }

  static Doubles plus(Doubles sum, double factor, const Doubles& row) {
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * row[i];
    return sum;
  }

  Doubles total(const std::function<double(const Leaf&)>& weight_of) const {
    Doubles sum(got_.size());
    for (const Leaf& leaf : leaves_) sum = plus(std::move(sum), weight_of(leaf), leaf.values);
    return sum;
  }

  /// Within what any order of FP32 sums allows, and with `narrow_parts` also `steps` roundings of
  /// partial sums. Columns with terms that are not finite say nothing.
  bool is_near(const Doubles& sum, bool narrow_parts, double steps = 1) const {
    const double unit = unit_roundoff(suspect_.got.dtype);
    const double share =
        static_cast<double>(leaves_.size() + 1) * 0x1p-23 + (narrow_parts ? steps * unit : 0);
    for (std::size_t i = 0; i < got_.size(); ++i) {
      if (!(magnitudes_[i] < 0x1p126)) continue;
      if (!(std::fabs(got_[i] - sum[i]) <=
            share * magnitudes_[i] + unit * std::fabs(sum[i]) + 0x1p-126))
        return false;
    }
    return true;
  }

  /// Whether each value is the next toward zero from its sum, as in some order it comes out.
  bool is_cut_off(const std::vector<float>& sums, DType dtype) const {
    const double step = 2 * unit_roundoff(dtype);
    for (std::size_t i = 0; i < got_.size(); ++i) {
      const double slack = suspect_.expected.bounds.empty()
                               ? 0
                               : real(std::ssize(leaves_)) * 0x1p-23 * magnitudes_[i];
      const double lost = (sums[i] - got_[i]) * std::copysign(1.0, sums[i]);
      const bool is_cut =
          lost >= -slack && lost < slack + std::ldexp(step, std::max(std::ilogb(sums[i]), -126));
      if (std::isfinite(sums[i]) && !is_cut) return false;
    }
    return suspect_.where.count >= 2 || suspect_.expected.bounds.empty();
  }

  template <class Change>
  bool gives(const std::vector<float>& values, const Change& change) const {
    for (std::size_t i = 0; i < got_.size(); ++i) {
      const double value = change(values[i]);
      if (std::isnan(values[i]) ? !std::isnan(got_[i])
                                : value != got_[i] || std::signbit(value) != std::signbit(got_[i]))
        return false;
    }
    return true;
  }

  const WrongRowContext& suspect_;
  const reference::Sum& sum_;
  Doubles got_;
  std::string token_;
  std::vector<Leaf> leaves_;
  Doubles exact_;
  Doubles magnitudes_;
};

}  // namespace

std::optional<double> common_factor(std::span<const double> right, std::span<const double> got,
                                    double tolerance) {
  const auto size = [](double value) { return std::isfinite(value) ? std::fabs(value) : 0; };
  const auto most = std::ranges::max_element(right, {}, size) - right.begin();
  const double factor = got[most] / right[most];
  if (right.size() < 2 || !std::isnormal(factor)) return std::nullopt;
  for (std::size_t i = 0; i < right.size(); ++i) {
    if (!(std::fabs(got[i] - factor * right[i]) <=
          tolerance * std::fabs(factor) * (size(right[i]) + size(right[most]) / 16)))
      return std::nullopt;
  }
  return std::fabs(factor - 1) > 2 * tolerance ? std::optional(factor) : std::nullopt;
}

std::optional<Explanation> explain_sum(const WrongRowContext& wrong) {
  const SumCase one(wrong);
  for (const auto attempt : {&SumCase::by_rounding, &SumCase::by_type, &SumCase::by_order,
                             &SumCase::by_poison, &SumCase::by_terms, &SumCase::by_strangers}) {
    if (auto found = (one.*attempt)()) return found;
  }
  return std::nullopt;
}

}  // namespace tokenyard::oracle
