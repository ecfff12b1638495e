// A shell script that ends in one long command.
#pragma once

#include <fmt/format.h>

#include "app/reports/parts.h"
#include "core/require.h"
#include "sim/config/model.h"

namespace tokenyard::app::launching {

/// Only `line` and `words` take shell syntax, and so they must never be given a user's text.
class Script {
 public:
  Script(const sim::Model& model, const std::string& purpose, std::string program);

  void comment(const std::string& text);
  /// Is printed each time the script runs.
  void warn(const std::string& text);
  /// Stops the script if the variable is unset.
  void need(std::string_view variable, std::string_view meaning);
  /// Comes before the command.
  void line(const std::string& shell) { lines_ += shell + "\n"; }

  void words(const std::string& shell) { command_ += " \\\n  " + shell; }
  template <class Value>
  void flag(const std::string& name, const Value& value) {
    words(name + " " + shell_word(fmt::to_string(value)));
  }

  /// The script's own arguments come last, so that they override.
  std::string text() const;

 private:
  std::string comments_;
  std::string lines_;
  std::string command_;
};

/// Our names, each with that of an engine or a framework.
using Spellings = std::vector<std::pair<std::string_view, std::string_view>>;

/// Throws InputError, which lists the others, if `owner` has no such `kind` of thing.
std::string spelled(const Spellings& spellings, std::string_view ours, std::string_view owner,
                    std::string_view kind);

}  // namespace tokenyard::app::launching
