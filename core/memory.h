#pragma once

#include <string_view>

namespace tokenyard {

/// Throws InputError if `what` needs more bytes than this process may use, so that a size which a
/// small file asks for is refused before it is allocated.
void require_memory(double bytes, std::string_view what);

}  // namespace tokenyard
