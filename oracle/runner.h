// Runs a case on an implementation: each call is recorded, and then checked like any capture.
#pragma once

#include <optional>

#include "oracle/case_context.h"
#include "oracle/report.h"

namespace tokenyard::oracle {

/// All ranks of an implementation, seen from one place.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  virtual bool serves(std::string_view operation) const = 0;
  virtual bool omits(std::string_view /*output*/) const { return false; }
  /// They replace those of every call.
  virtual Params stated_params() const { return {}; }
  virtual std::optional<std::string> refuse(const Params& /*params*/) const { return std::nullopt; }

  // Each of the next two returns a cause and an explanation if memory was written that is no
  // output, or if all ranks reported an "error" or "declined" the case.

  virtual std::optional<Failure> open(const Params& params) = 0;
  /// Fills in each rank's outputs, which come poisoned.
  virtual std::optional<Failure> call(Index handle, Index burst, Capture& capture) = 0;
  virtual void close() = 0;
};

struct Trial {
  CaseResult result;
  Recorded failed_call = nullptr;
};

inline constexpr std::string_view nothing_served = "the backend serves none of its operations";

/// Stops at the first wrong call. An operation that is not served is answered by the reference.
Trial run_case(Executor& executor, const TestCase& test_case);

struct Shrunk {
  TestCase test_case;
  Trial trial;
  bool fails_again = false;
};

/// Drops rounds, tokens, slots and columns for as long as the same operation still goes wrong.
Shrunk shrink(Executor& executor, TestCase test_case, Trial failed);

/// "1 round with 2 tokens in all, top-4, hidden size 8"
std::string size_text(const TestCase& test_case);

}  // namespace tokenyard::oracle
