#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/backend.h"
#include "backends/launch.h"
#include "oracle/test_case.h"

namespace tokenyard::app {

struct VerifyRequest {
  std::string backend;                   ///< A name, the path of a plug-in, or Python code.
  std::string contract = {};             ///< Empty: all that the backend serves.
  std::vector<std::string> only = {};    ///< Each a part of "<variant>/<case>". Empty: all.
  std::vector<std::string> skip = {};    ///< Likewise.
  std::vector<std::string> shapes = {};  ///< Each a model, or sizes such as "hidden=2048,top_k=6".
  std::optional<Index> ranks = {};       ///< Unset: those of the user's launcher, or else 4.
  std::optional<Index> ranks_per_node = {};  ///< Unset: every divisor of the ranks in turn.
  std::uint64_t seed = 1;
  bool is_long = false;
  Index time_limit = 60;  ///< Seconds, for one call.
  std::string replay = {};
  std::string save_to = "tokenyard-failures";
  std::string junit = {};
  bool as_json = false;
};

/// Rank 0 holds every rank's tensors.
constexpr Index max_verify_ranks = 128;

/// What is put to the test.
struct BackendUnderTest {
  std::function<std::unique_ptr<backends::Backend>(backends::Group&)> make_backend;
  backends::Launcher launcher;
};

/// Throws InputError for a name that is neither built in nor a file, and Unavailable for Python
/// code.
BackendUnderTest find_backend(const std::string& name);

/// Throws InputError for what is wrong whatever the backend is.
void check_request(const VerifyRequest& request, Index ranks);

/// The cases that are run on a backend with these operations, which has `stated` those parameters.
/// Throws InputError.
std::vector<oracle::TestCase> planned_cases(const VerifyRequest& request, Index ranks,
                                            const std::vector<std::string>& operations,
                                            const Params& stated = {});

/// Those of the operations. Throws InputError for one that is unknown.
std::set<std::string> contracts_of(const std::vector<std::string>& operations);

/// Runs the suite, one process for each rank, and prints the report once. Returns the exit status.
/// `arguments` are this program's own, with which it is started again for each rank unless a
/// launcher has done so.
int verify(const BackendUnderTest& under_test, const VerifyRequest& request,
           const std::vector<std::string>& arguments);

}  // namespace tokenyard::app
