#include "app/reports/launch_script.h"

namespace tokenyard::app::launching {

Script::Script(const sim::Model& model, const std::string& purpose, std::string program)
    : command_(std::move(program)) {
  comment(fmt::format("{}: {}", model.name.empty() ? "The model" : model.name, purpose));
  comment("Written by tokenyard, whose authors have not run it on a GPU. Read it first.");
}

void Script::comment(const std::string& text) { comments_ += "# " + printable(text) + "\n"; }

void Script::warn(const std::string& text) {
  line("echo " + shell_word("warning: " + text) + " >&2");
}

void Script::need(std::string_view variable, std::string_view meaning) {
  line(fmt::format(R"(: "${{{}:?set it to {}}}")", variable, meaning));
}

std::string Script::text() const {
  return fmt::format("#!/usr/bin/env bash\n{}set -euo pipefail\n{}\n{} \\\n  \"$@\"\n", comments_,
                     lines_, command_);
}

std::string spelled(const Spellings& spellings, std::string_view ours, std::string_view owner,
                    std::string_view kind) {
  std::string known;
  for (const auto& [name, theirs] : spellings) {
    if (name == ours) return std::string(theirs);
    known += fmt::format("{}{}", known.empty() ? "" : ", ", name);
  }
  throw InputError(
      fmt::format("--emit: {} cannot run the {} {}; it has {}", owner, kind, quote(ours), known));
}

}  // namespace tokenyard::app::launching
