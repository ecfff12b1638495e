#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "core/index.h"

namespace tokenyard::oracle {

struct Failure {
  std::string operation;
  std::string cause;
  std::string explanation;
  bool is_fault = true;
  std::string first_difference = {};  ///< The first wrong value. Empty if no call returned one.
  std::string pattern = {};
  std::string small_case = {};  ///< What it was shrunk to, if it was.
  std::string capture = {};     ///< The file that it was saved in.
  std::string replay = {};      ///< A command.
};

struct CaseResult {
  std::string variant;
  std::string name;
  Index ranks_per_node = 1;
  std::string status = "running";  ///< Then "passed", "failed" or "skipped".
  std::string reason = {};         ///< For skipping.
  Index calls = 0;
  Index compared = 0;
  double seconds = 0;
  Failure failure = {};
};

/// One backend's run through the suite.
struct VerifyReport {
  std::string backend;
  std::string runs_on;
  Index ranks = 1;
  std::uint64_t seed = 1;
  Index planned = 0;                        ///< More than the cases if the run was stopped.
  std::vector<std::string> unchecked = {};  ///< Operations and outputs that the backend lacks.
  std::vector<CaseResult> cases = {};

  Index count(std::string_view status) const {
    return std::ranges::count(cases, status, &CaseResult::status);
  }
  Index not_run() const { return planned - std::ssize(cases); }
  /// A run in which nothing ran proves nothing.
  bool passed() const { return count("failed") == 0 && count("passed") > 0 && not_run() == 0; }
};

}  // namespace tokenyard::oracle
