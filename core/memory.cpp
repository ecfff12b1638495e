#include "core/memory.h"

#include <fmt/core.h>
#include <unistd.h>

#include "core/error.h"
#include "core/units.h"

namespace tokenyard {

void require_memory(double bytes, std::string_view what) {
  static const Bytes installed{static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                               static_cast<double>(sysconf(_SC_PAGESIZE))};
  if (installed.value > 0 && bytes > installed.value) {
    throw InputError(fmt::format("{} would take {} of memory, and this machine has {}", what,
                                 to_text(Bytes{bytes}), to_text(installed)));
  }
}

}  // namespace tokenyard
