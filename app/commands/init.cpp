#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "app/commands/registry.h"
#include "app/files/output.h"
#include "app/files/presets.h"
#include "app/formats/scenario.h"
#include "app/reports/parts.h"

namespace tokenyard::app {
namespace {

/// Copies a shipped scenario to a new file, and puts its schema beside it.
void init_scenario(const std::string& path, const std::string& shipped) {
  namespace fs = std::filesystem;
  constexpr const char* schema = "tokenyard-scenario.schema.json";
  const Preset preset = find_named(presets_in("scenarios"), shipped, "scenario");
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(path, ignored)))
    throw InputError(
        {path}, "this file is there already; give another name, as in: tokenyard init other.yaml");
  const std::string beside = fs::path(path).replace_filename(schema);
  check_outputs({path, beside}, {});
  write_file(beside, {json_text(schema_of("scenario"))});
  write_file(path, {fmt::format("# yaml-language-server: $schema={}\n", schema), preset.text});
  const bool has_search = preset.text.find("\nsearch:") != std::string_view::npos;
  print_result(
      fmt::format("wrote {}, and a schema beside it for your editor. Edit it, and then run:\n  "
                  "tokenyard {} {} --html report.html\n",
                  printable(path), has_search ? "plan" : "simulate", shell_word(path)));
}

}  // namespace

Command init_command(const Invocation& /*invocation*/) {
  const auto path = std::make_shared<std::string>("scenario.yaml");
  const auto from = std::make_shared<std::string>("cheapest-decode");
  return {"init",
          "Write a commented scenario to start from",
          {{"FILE", path.get(), "", "A new file (default: " + *path + ")"},
           {"--from", from.get(), "NAME", "The shipped scenario to copy (default: " + *from + ")"}},
          [=] {
            init_scenario(*path, *from);
            return fine;
          }};
}

}  // namespace tokenyard::app
