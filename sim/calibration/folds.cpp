#include "sim/calibration/folds.h"

#include <algorithm>
#include <map>

#include "core/params.h"

namespace tokenyard::sim {

void add_folds(std::vector<Fold>& folds, std::string_view by, const std::vector<std::string>& keys,
               const std::vector<std::string>& subjects) {
  constexpr std::size_t max_folds = 10;
  std::map<std::string, std::vector<Index>> groups;
  for (Index row = 0; row < std::ssize(keys); ++row) groups[keys[row]].push_back(row);
  groups.erase("");
  if (groups.size() < 2) return;
  // Equal ones keep their order.
  std::multimap<std::size_t, std::vector<Index>, std::greater<>> largest_first;
  for (const auto& group : groups) largest_first.emplace(group.second.size(), group.second);

  // A group joins the fold that has least of its subjects, so that none loses more than it must.
  const std::size_t first = folds.size();
  folds.resize(first + std::min(max_folds, groups.size()), {by, {}});
  std::vector<Named<Index>> taken(folds.size() - first);
  for (const auto& [size, members] : largest_first) {
    std::vector<std::pair<Index, std::size_t>> crowding(taken.size());
    for (std::size_t fold = 0; fold < taken.size(); ++fold) {
      for (const Index row : members) crowding[fold].first += taken[fold][subjects[row]];
      crowding[fold].second = folds[first + fold].rows.size();
    }
    const std::size_t fold = std::ranges::min_element(crowding) - crowding.begin();
    for (const Index row : members) {
      folds[first + fold].rows.push_back(row);
      ++taken[fold][subjects[row]];
    }
  }
}

}  // namespace tokenyard::sim
