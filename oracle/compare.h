#pragma once

#include <optional>
#include <string>

#include "core/capture.h"

namespace tokenyard {

struct Verdict {
  Index compared = 0;  ///< Values that the contract specifies, over all ranks and outputs.
  Index wrong = 0;
  /// Where the first wrong value is, with both values. Unset if the capture is right.
  std::optional<std::string> first_difference;
};

/// Holds each output that the capture has to the reference. Throws InputError if its inputs are
/// invalid, if it has no output, or if it has one that its operation does not.
Verdict check(const Capture& capture);

}  // namespace tokenyard
