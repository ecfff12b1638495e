#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/index.h"

namespace tokenyard::sim {

/// Rows that a fit leaves out together.
struct Fold {
  std::string_view by;
  std::vector<Index> rows;
};

/// Adds ten at most. A fold leaves out every row with one of its keys, and a row with an empty key
/// stays in. Rows of one subject are spread over the folds.
void add_folds(std::vector<Fold>& folds, std::string_view by, const std::vector<std::string>& keys,
               const std::vector<std::string>& subjects);

}  // namespace tokenyard::sim
