// The commands, and what their options share. Only program.cpp knows the library that parses them.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "io/fields.h"

namespace tokenyard {

/// Without a leading dash it is positional. A list that is not may be repeated.
struct Argument {
  using Reader = std::function<void(const std::string&)>;

  std::string name;
  std::variant<std::string*, std::vector<std::string>*, bool*, Reader> target;
  std::string type;  ///< "FILE"
  std::string help;
  bool is_required = false;
  std::vector<std::string> excludes = {};
};

struct Command {
  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  /// Owns what the arguments point to, and returns the exit status.
  std::function<int()> run;
};

struct Code;
struct Subject;

/// All of the program: runs a command, prints any error, and returns the exit status. `subject`
/// is what `verify` is to test, if the caller has found that.
int run_program(const std::vector<std::string>& words, const Code& code,
                const Subject* subject = nullptr);

std::vector<Command> scenario_commands(const Code& code);
std::vector<Command> measurement_commands();
/// `words` are the program's arguments, with which `verify` starts it again.
std::vector<Command> kernel_commands(const std::vector<std::string>& words, const Subject* subject);

/// Read as in a file. CLI11 would take 010 for octal, and wrap -1 around.
template <class Target>
Argument integer_option(const std::string& name, Target& target, Index least, Index most,
                        const std::string& help) {
  const auto read = [=, &target](const std::string& text) {
    target = Field({{"tokenyard"}, "", text}, name).integer(least, most);
  };
  return {name, read, "N", help};
}

/// The first of `formats` is the one that `target` has already.
template <class T>
Argument format_option(T& target, const std::vector<Choice<T>>& formats) {
  std::string help = std::string(formats[0].name) + " (the default)";
  for (std::size_t i = 1; i < formats.size(); ++i)
    help.append(i + 1 < formats.size() ? ", " : " or ").append(formats[i].name);
  const auto read = [=, &target](const std::string& text) {
    target = Field({{"tokenyard"}, "", text}, "--format").one_of(formats, "format").value;
  };
  return {"--format", read, "NAME", help};
}

inline Argument json_option(bool& as_json) {
  return format_option<bool>(as_json, {{"text", false}, {"json", true}});
}

inline Argument settings_option(std::vector<std::string>& settings, const std::string& help) {
  return {"--set", &settings, "KEY=VALUE", help + "; may be repeated"};
}

}  // namespace tokenyard
