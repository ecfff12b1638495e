// Draws by weight without replacement would flatten the skew, so tokens are drawn by systematic
// sampling: chances lie end to end on a line, and points one whole chance apart pick from it.
#include "reference/routing/recorded.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>

#include "core/random.h"
#include "reference/routing/placement.h"

namespace tokenyard::reference {
namespace {

constexpr Index certain = Index{1} << 40;
// More than a line loses by rounding its chances down.
constexpr Index rounding_loss = Index{1} << 20;
// On one line, neighbours are never picked together. So each token takes one of many orders.
constexpr Index orders = 64;

struct Line {
  std::vector<Index> items;
  std::vector<Index> ends;

  Index item_at(Index point) const {
    return items[std::ranges::upper_bound(ends, point) - ends.begin()];
  }
};

/// The chances of the items from `first` on, in several orders.
std::vector<Line> lines_of(std::span<const double> chances, Index first, Random& random) {
  std::vector<Line> lines(orders);
  for (Line& line : lines) {
    Index end = 0;
    for (const Index item : random.permutation(std::ssize(chances))) {
      line.items.push_back(first + item);
      line.ends.push_back(end += static_cast<Index>(std::min(chances[item], 1.0) * real(certain)));
    }
  }
  return lines;
}

struct Group {
  double picks = 0;      ///< Of one token, on average.
  double likeliest = 0;  ///< The largest chance of one of its experts.
};

/// The chance that a token keeps each group, if it can keep exactly `kept`. Busy groups are always
/// kept, and the others in proportion to their picks, so any kept set holds the same picks in all.
std::optional<std::vector<double>> chances_of_keeping(const std::vector<Group>& groups,
                                                      Index kept) {
  std::vector<double> chances(groups.size());
  while (true) {
    double picks = 0;
    for (std::size_t i = 0; i < groups.size(); ++i) picks += chances[i] < 1 ? groups[i].picks : 0;
    const Index left = kept - std::ranges::count(chances, 1.0);
    if (picks == 0 && left == 0) return chances;
    if (picks == 0 || left <= 0) return std::nullopt;
    bool is_settled = true;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (chances[i] == 1) continue;
      chances[i] = groups[i].picks * real(left) / picks;
      if (chances[i] < 1 && chances[i] >= groups[i].likeliest) continue;
      chances[i] = 1;
      is_settled = false;
    }
    if (is_settled) return chances;
  }
}

}  // namespace

double RecordedLayer::total() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }

double RecordedLayer::skew(Index ranks) const {
  const Placement placement = place_in_blocks(std::ssize(counts), ranks);
  std::vector<double> loads(ranks);
  for (Index expert = 0; expert < placement.experts(); ++expert) {
    loads[placement.rank_of[expert]] += counts[expert];
  }
  return std::ranges::max(loads) * real(ranks) / total();
}

DrawToken by_chance(std::span<const double> counts, Index top_k, Index groups, Index top_groups,
                    std::uint64_t seed) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const Index size = std::ssize(counts) / groups;
  std::vector<double> chances;
  std::vector<Group> sums(groups);
  for (const double count : counts) {
    Group& group = sums[std::ssize(chances) / size];
    chances.push_back(count * real(top_k) / total);
    group.picks += chances.back();
    group.likeliest = std::max(group.likeliest, chances.back());
  }
  std::optional<std::vector<double>> found;
  while (top_groups < groups && !(found = chances_of_keeping(sums, top_groups))) ++top_groups;
  const std::vector<double> keeping = found.value_or(std::vector(groups, 1.0));

  Random shuffle(seed, Purpose::popularity);
  std::vector<std::vector<Line>> of_group;
  for (Index group = 0; group < groups; ++group) {
    const auto own = std::span(chances).subspan(group * size, size);
    for (double& chance : own) chance = chance == 0 ? 0 : chance / keeping[group];
    of_group.push_back(lines_of(own, group * size, shuffle));
  }
  // Copies of the result share them. The last are those of the groups.
  of_group.push_back(lines_of(keeping, 0, shuffle));
  return [seed, lines = std::make_shared<const decltype(of_group)>(std::move(of_group))](
             Index token, std::span<Index> ids) {
    Random random(seed, Purpose::expert_ids, token);
    const Line& kept = lines->back()[random.below(orders)];
    Index point = random.below(certain - rounding_loss);
    std::size_t drawn = 0;
    for (Index at = random.below(certain - rounding_loss); drawn < ids.size(); at += certain) {
      const Line& line = (*lines)[kept.item_at(at)][random.below(orders)];
      for (; point < line.ends.back() && drawn < ids.size(); point += certain) {
        ids[drawn++] = line.item_at(point);
      }
      point -= line.ends.back();
    }
  };
}

std::function<Index(Index)> trace_rows(const RecordedLayer& layer, std::uint64_t seed) {
  const Index tokens = std::ssize(layer.ids) / layer.top_k;
  const Index first = Random(seed, Purpose::expert_ids).below(tokens);
  return [=](Index token) { return (first + token) % tokens; };
}

DrawToken replay(const RecordedLayer& layer, std::uint64_t seed) {
  return [&layer, row_of = trace_rows(layer, seed)](Index token, std::span<Index> ids) {
    std::copy_n(layer.ids.begin() + row_of(token) * layer.top_k, layer.top_k, ids.begin());
  };
}

}  // namespace tokenyard::reference
