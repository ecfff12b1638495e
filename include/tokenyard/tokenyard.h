// tokenyard's commands as C++17 functions. Build with `pkg-config --cflags --libs tokenyard`.
#pragma once

#include <string>
#include <vector>

namespace tokenyard {
inline namespace v1 {

struct Result {
  bool ok = false;   ///< False if no candidate meets the limits, or if a capture is wrong.
  std::string text;  ///< What the command prints.
  std::string json;  ///< The same as fields, as with `--format json`.
  std::vector<std::string> warnings;
};

// `scenario` is a path or a shipped name, and `settings` are like "cluster.nodes=8". Bad input
// throws std::invalid_argument, which names the file, the place and the cause. None of them
// prints, and any may be called from several threads.

/// Times one MoE layer, or a whole step.
Result simulate(const std::string& scenario, const std::vector<std::string>& settings = {});

/// Searches the scenario's `search` block for the best deployment.
Result plan(const std::string& scenario, const std::vector<std::string>& settings = {});

/// Holds recorded calls to the reference.
Result check(const std::vector<std::string>& captures);

}  // namespace v1
}  // namespace tokenyard
