#include "reference/routing/near_ties.h"

#include <cmath>
#include <set>

#include "reference/routing/ranking.h"

namespace tokenyard::reference {
namespace {

using Score = Gate::Score;

/// Whether one key, or one group's value, is above another by more than FP32 could blur.
class Margin {
 public:
  Margin(const Gate& gate, bool of_groups) : score_(gate.score), of_groups_(of_groups) {
    for (const float bias : gate.bias)
      sigmoid_scale_ = std::max(sigmoid_scale_, 1.0 + std::fabs(bias));
  }

  bool beats(double a, double b) const {
    if (score_ == Score::sigmoid) return a - b > 0x1p-17 * sigmoid_scale_;
    if (score_ == Score::softmax) return a - b > 0x1p-17 * a + underflow_error(DType::f32);
    if (!of_groups_ || std::isinf(b)) return a > b;
    return a - b > 0x1p-17 * std::max(std::fabs(a), std::fabs(b));
  }

 private:
  Score score_;
  bool of_groups_;
  double sigmoid_scale_ = 1;
};

/// Adds to the groups that must be `kept` the best of those that are not `ruled_out`, and says
/// whether no other group is clearly better than one of them.
bool can_keep_groups(const Gate& gate, std::span<const double> keys, std::set<Index> kept,
                     const std::set<Index>& ruled_out) {
  const std::vector<double> values = group_values(gate, keys);
  const std::vector<Index> order = top<double>(values, gate.groups);
  for (const Index group : order) {
    if (std::ssize(kept) < gate.top_groups && !ruled_out.contains(group)) kept.insert(group);
  }
  if (std::ssize(kept) != gate.top_groups) return false;
  const auto best_left =
      std::ranges::find_if(order, [&](Index group) { return !kept.contains(group); });
  return std::ranges::none_of(kept, [&](Index group) {
    return ruled_out.contains(group) ||
           (best_left != order.end() &&
            Margin(gate, true).beats(values[*best_left], values[group]));
  });
}

bool ties_with_dropped(const Gate& gate, double key) {
  return gate.top_groups < gate.groups &&
         !Margin(gate, false).beats(key, gate.dropped_key_is_zero ? 0 : -INFINITY);
}

/// For distinct ids.
bool is_near_best(const Gate& gate, std::span<const double> keys, std::span<const Index> ids,
                  bool in_order) {
  const std::set<Index> chosen(ids.begin(), ids.end());
  const Margin margin(gate, false);
  double least = INFINITY;
  for (const Index id : ids) {
    if (in_order && margin.beats(keys[id], least)) return false;
    least = std::min(least, keys[id]);
  }
  const Index size = std::ssize(keys) / gate.groups;
  std::set<Index> needed;
  std::set<Index> ruled_out;
  for (Index expert = 0; expert < std::ssize(keys); ++expert) {
    if (chosen.contains(expert)) {
      needed.insert(expert / size);
    } else if (margin.beats(keys[expert], least)) {
      ruled_out.insert(expert / size);
    }
  }
  return can_keep_groups(gate, keys, needed, ruled_out);
}

}  // namespace

std::optional<std::vector<Index>> allowed_choice(const Gate& gate, std::span<const double> logits,
                                                 std::vector<Index> ids, bool in_order) {
  const std::set<Index> chosen(ids.begin(), ids.end());
  if (std::ssize(chosen) != gate.top_k || *chosen.begin() < 0 ||
      *chosen.rbegin() >= std::ssize(logits))
    return {};
  const std::vector<double> keys = keys_of(gate, logits);
  if (is_near_best(gate, keys, ids, in_order)) return ids;

  const std::vector<Index> own = best_experts<double>(gate, keys, gate.top_k);
  for (const Index filler : own) {
    const auto stray =
        std::ranges::find_if(ids, [&](Index id) { return std::ranges::count(own, id) == 0; });
    if (stray != ids.end() && !chosen.contains(filler) && ties_with_dropped(gate, keys[filler]))
      *stray = filler;
  }
  return is_near_best(gate, keys, ids, in_order) ? std::optional(ids) : std::nullopt;
}

bool hangs_on_tie(const Gate& gate, std::span<const double> logits) {
  const std::vector<double> keys = keys_of(gate, logits);
  const std::vector<double> values = group_values<double>(gate, keys);
  const auto ties_at = [&](Index count, const std::vector<Index>& order,
                           const std::vector<double>& of, bool of_groups) {
    return count < std::ssize(order) &&
           !Margin(gate, of_groups).beats(of[order[count - 1]], of[order[count]]);
  };
  return ties_at(gate.top_groups, top<double>(values, gate.groups), values, true) ||
         ties_at(gate.top_k, best_experts<double>(gate, keys, gate.top_k + 1), keys, false);
}

}  // namespace tokenyard::reference
