#include "app/shelf.h"

#include <fmt/format.h>

#include <filesystem>

#include "io/fields.h"
#include "io/output.h"
#include "io/presets.h"
#include "io/schema.h"
#include "sim/protocols/protocol.h"

namespace tokenyard {
namespace {

/// Each starts with a comment, whose first line stands alone.
std::string summary_of(const Preset& preset) {
  return std::string(preset.text.substr(2, preset.text.find('\n') - 2));
}

std::string listing(const Choice<std::string_view>& kind) {
  Cells rows;
  for (const Preset& preset : presets_in(kind.value))
    rows.push_back({std::string(preset.name), summary_of(preset)});
  if (rows.empty()) {
    for (const Protocol& protocol : protocols()) rows.push_back({std::string(protocol.name)});
  }
  return fmt::format("{}\n{}", kind.name, columns_text(rows));
}

}  // namespace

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

void list_presets(const std::string& kind) {
  const std::vector<Choice<std::string_view>> kinds = {{"scenarios", "scenarios"},
                                                       {"models", "scenarios/models"},
                                                       {"topologies", "topologies"},
                                                       {"protocols", ""}};
  if (!kind.empty()) return print_result(listing(find_named(kinds, kind, "kind")));
  std::string text;
  for (const auto& one : kinds) text += (text.empty() ? "" : "\n") + listing(one);
  print_result(text);
}

void print_schema(const std::string& kind) { print_result(json_text(schema_of(kind))); }

}  // namespace tokenyard
