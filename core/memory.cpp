#include "core/memory.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/error.h"
#include "core/units.h"

namespace tokenyard {
namespace {

/// Containers and Slurm set theirs by a control group, or by one above it.
double within_control_groups(double bytes) {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::");
    if (!is_unified && line.find(":memory:") == std::string::npos) continue;
    std::filesystem::path folder = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const auto& part :
         std::filesystem::path(line.substr(line.find(':', line.find(':') + 1) + 1))) {
      folder /= part.relative_path();
      std::ifstream file(folder / (is_unified ? "memory.max" : "memory.limit_in_bytes"));
      if (double limit = 0; file >> limit) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

double usable_bytes() {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  return within_control_groups(bytes);
}

}  // namespace

// Weak, as the fuzzer has a lower limit of its own.
[[gnu::weak]] void require_memory(double bytes, std::string_view what) {
  static const Bytes usable{usable_bytes()};
  if (usable.value > 0 && bytes > usable.value) {
    throw InputError(fmt::format("{} would take {} of memory, and this process may use {}", what,
                                 to_text(Bytes{bytes}), to_text(usable)));
  }
}

}  // namespace tokenyard
