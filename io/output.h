#pragma once

#include <cstdio>
#include <string_view>

#include "core/error.h"

namespace tokenyard {

/// Writes to standard output. Throws InputError if any of it is lost.
inline void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError("cannot write to standard output");
  }
}

}  // namespace tokenyard
