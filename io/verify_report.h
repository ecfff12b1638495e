#pragma once

#include <string>

#include "oracle/report.h"

namespace tokenyard {

/// A table of cases by node size, then each failure, then the totals.
std::string verify_text(const VerifyReport& report);

}  // namespace tokenyard
