#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tokenyard {

/// Writes to standard output. Throws InputError if any of it is lost.
void print_result(std::string_view text);

/// Writes the parts one after another. On failure it throws InputError, and leaves an earlier file
/// of that name as it was.
void write_file(const std::string& path, const std::vector<std::string_view>& parts);

/// Throws InputError now if `write_file` plainly would after a long run. An empty name passes.
void require_writable(const std::string& path);

/// Throws InputError if an output is the same file as another or as an input. Empty names are none.
void refuse_to_overwrite(const std::vector<std::string>& outputs, std::vector<std::string> inputs);

}  // namespace tokenyard
