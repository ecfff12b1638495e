#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/capture.h"
#include "reference/contracts/expected.h"

namespace tokenyard::oracle {

/// A row is a step along every axis but the last; in a list, it is one element.
struct WrongRow {
  Index rank = 0;
  Index row = 0;
  Index first = 0;  ///< Column.
  Index last = 0;
  Index count = 0;
};

/// The counts are of values, over all ranks and outputs.
struct Verdict {
  Index compared = 0;
  Index bounded = 0;      ///< Of those compared, the ones that were allowed more than one value.
  Index unspecified = 0;  ///< Not compared, since the contract lets them be anything.
  Index wrong = 0;
  /// Where the first wrong value is, with both values. Unset if the capture is right.
  std::optional<std::string> first_difference;
  std::vector<std::string> wrong_outputs;
  std::vector<WrongRow> wrong_rows;  ///< Of the first of those.
  std::vector<std::string> warnings;
  /// Why it proves nothing that no value is wrong, if so.
  std::optional<std::string> undecided;
};

/// Holds each output that the capture has to the reference. Throws InputError if its inputs are
/// invalid, if it has no output, or if it has one that its operation does not.
Verdict check(const Capture& capture);

/// That in which its elements are compared. FP4 is compared by the byte.
DType element_format(const reference::Expected& expected);

bool has_outputs(const Capture& capture);

}  // namespace tokenyard::oracle
