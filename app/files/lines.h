// Text as terminals and job logs leave it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/files/source.h"

namespace tokenyard::app {

/// Without colours, underlines and mpirun's tag.
struct Line {
  Location place;
  std::string text;

  std::vector<std::string> words() const;
};

/// Only those that have one of `marks` in them, in any case, or all if there are no marks.
std::vector<Line> lines_of(const TextFile& file, const std::vector<std::string_view>& marks = {});

/// Unset unless all of `word` is a finite number.
std::optional<double> number_in(std::string_view word);

}  // namespace tokenyard::app
