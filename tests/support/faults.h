// Implementations made from the reference: a correct one that shuffles whatever its contract leaves
// open, and faulty ones.
#pragma once

#include "oracle/runner.h"
#include "tests/support/namespaces.h"

namespace tokenyard::test {

/// One call, as a fault sees it.
struct Scene {
  Capture& call;
  Index handle;
  Index number;             ///< Of this call, among all of its operation since the start.
  const Capture* previous;  ///< The one before among those, in this case.
};

struct Fault {
  std::string name;
  std::string cause;  ///< What a right diagnosis says.
  std::string variant;
  std::string operation;
  /// Leaves the outputs as a faulty implementation would. They come filled in rightly.
  std::function<void(const Scene&)> apply;
  bool needs_long_run = false;
};

const std::vector<Fault>& faults();

struct Finding {
  std::string test_case;  ///< The first to fail. Empty if none did.
  Failure failure = {};
};

Finding run_suite(const Fault& fault, std::uint64_t seed);

/// Whether one round of random data, at a real model's hidden size, has an output that is not
/// within 2e-2 of the right one, absolute plus relative.
bool closeness_notices(const Fault& fault, std::uint64_t seed);

struct Shuffled {
  std::vector<std::string> alarms;
  Index changed_calls = 0;  ///< Those in which it did not return the reference's own bits.
};

/// The shuffling implementation in one variant's cases. Of the slow ones, one in 12
/// is run.
void run_shuffled(const Variant& variant, std::uint64_t seed, Shuffled& totals);

}  // namespace tokenyard::test
