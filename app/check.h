#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "app/report.h"

namespace tokenyard {

struct CheckRequest {
  std::vector<std::string> paths;
  /// Where to write the reference's outputs. The capture then needs none of its own.
  std::optional<std::string> write_expected;
  bool as_json = false;  ///< One capture that is refused then ends the command.
};

/// Prints a verdict for each call, and sends warnings and the causes of refusals to `log`. Returns
/// the exit status: 2 if any capture was refused, else 1 if any is wrong, else 0.
int check_files(const CheckRequest& request, std::ostream& log);

/// The same verdicts, with a failure if any is wrong. Throws InputError for a capture that is
/// refused.
Report check_report(const std::vector<std::string>& paths);

}  // namespace tokenyard
