#include "tests/fuzz/readers.h"

#include <fstream>

#include "app/check.h"
#include "io/capture_file.h"
#include "io/inspection.h"
#include "io/measurement_reader.h"
#include "io/planning/search.h"
#include "io/topology_reader.h"
#include "io/verify_json.h"

namespace tokenyard::test {

bool has_tensors(std::string_view bytes) {
  return bytes.size() > 8 && bytes[7] == '\0' && bytes[8] == '{';
}

int give_to_readers(std::string_view bytes, const std::string& folder) {
  const std::string path = folder + (has_tensors(bytes) ? "/input.safetensors" : "/input.yaml");
  std::ofstream(path, std::ios::binary) << bytes;
  int taken = 0;
  const auto attempt = [&](const std::function<void()>& read) {
    try {
      read();
      ++taken;
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    }
  };
  std::string kind;
  attempt([&] { kind = inspect(path)["kind"]; });
  if (kind == "capture") {
    attempt([&] { check_report({path}); });
    attempt([&] { parse_problem(read_capture({path}).test_case); });
  } else if (kind == "scenario") {
    attempt([&] { read_search(path, {}); });
  } else if (kind == "nccl-tests" || kind == "deepep") {
    static const Topology own = read_topology({{"test"}, "", "h800"});
    std::set<std::string> warnings;
    attempt([&] { read_measurements({path}, own, warnings); });
  } else if (kind == "topo" || kind == "nccl-xml" || kind == "tree" || kind == "block") {
    attempt([&] { read_topology({{"test"}, "", path}); });
  }
  return taken;
}

}  // namespace tokenyard::test
