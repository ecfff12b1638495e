#pragma once

#include <string>
#include <string_view>

#include "tests/support/namespaces.h"

namespace tokenyard::test {

/// Whether it starts as safetensors does: with the length of its header, in 8 bytes.
bool has_tensors(std::string_view bytes);

/// Writes the bytes as a file in `folder`, and gives that to every reader that could be given it.
/// Returns how many took it. A refusal is no error, and any other exception is passed on.
int give_to_readers(std::string_view bytes, const std::string& folder);

}  // namespace tokenyard::test
