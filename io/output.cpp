#include "io/output.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>

#include "core/require.h"

namespace tokenyard {
namespace {

namespace fs = std::filesystem;

InputError unwritable(const std::string& path, const std::string& cause) {
  return {{path}, "cannot be written: " + cause};
}

/// Through a link, so that it is the file which is replaced.
fs::path target_of(const std::string& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(path, error);
  if (error) throw unwritable(path, error.message());
  if (fs::exists(target, error) && !fs::is_regular_file(target, error))
    throw unwritable(path, "it is not a regular file");
  return target;
}

bool put(std::string_view text, std::FILE* file) {
  return text.empty() || std::fwrite(text.data(), 1, text.size(), file) == text.size();
}

}  // namespace

void print_result(std::string_view text) {
  require(put(text, stdout) && std::fflush(stdout) == 0, "cannot write to standard output");
}

void write_file(const std::string& path, const std::vector<std::string_view>& parts) {
  const fs::path target = target_of(path);
  const fs::path draft =
      target.parent_path() / fmt::format(".tokenyard-{:08x}.part", std::random_device()());
  std::FILE* file = std::fopen(draft.c_str(), "wbx");
  if (file == nullptr) throw unwritable(path, std::generic_category().message(errno));
  const bool whole = std::ranges::all_of(parts, [&](auto part) { return put(part, file); }) &&
                     std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  if (std::fclose(file) == 0 && whole && std::rename(draft.c_str(), target.c_str()) == 0) return;
  const std::string cause = std::generic_category().message(errno);
  std::error_code ignored;
  fs::remove(draft, ignored);
  throw unwritable(path, cause);
}

void check_outputs(const std::vector<std::string>& outputs, std::vector<std::string> inputs) {
  std::error_code ignored;
  const auto whole = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    if (access((target_of(output).parent_path() / ".").c_str(), W_OK) != 0)
      throw unwritable(output, std::generic_category().message(errno));
    for (const std::string& input : inputs) {
      // Two names of one file, or the same name of one that is not there yet.
      const bool is_same = std::filesystem::equivalent(input, output, ignored) ||
                           (!input.empty() && whole(input) == whole(output));
      if (!is_same) continue;
      throw InputError(
          {output}, "this output would replace another file of the command; choose another name");
    }
    inputs.push_back(output);
  }
}

}  // namespace tokenyard
