// A scenario's `search` block. docs/planning.md has the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/scenario_reader.h"
#include "sim/planning/ranking.h"

namespace tokenyard {

constexpr Index max_candidates = 10'000;

/// The keys of the block that are not those of a scenario.
inline const std::vector<std::string_view> search_words = {"variants", "minimize", "maximize",
                                                           "at_most", "at_least"};

struct Search {
  struct Setting {
    std::string key;
    std::string value;  ///< In YAML. A path in it starts from the working directory.
    Location place;

    std::string text() const { return key + "=" + value; }
    bool operator==(const Setting& other) const { return text() == other.text(); }
  };
  using Option = std::vector<Setting>;
  using Axis = std::vector<Option>;

  /// A figure of the result, and which way is better.
  struct Aim {
    std::string figure;
    bool wants_more = false;
    Location place = {};
  };
  struct Bound {
    Aim aim;
    double value = 0;
  };

  Node document;                    ///< Without any settings.
  std::vector<Setting> given = {};  ///< On the command line, but for those of the block itself.
  std::vector<Axis> axes = {};
  std::optional<Aim> goal = {};
  std::vector<Bound> bounds = {};

  Grid grid() const;
  /// What a candidate has of each axis.
  Option choices_of(Index candidate) const;
  /// All that `simulate` must be given, beside the file, to be that candidate.
  std::vector<std::string> settings_of(Index candidate) const;
};

/// Throws InputError, also if there are more than `max_candidates`.
Search read_search(const Asked& asked, const std::vector<std::string>& settings);

}  // namespace tokenyard
