#include "app/files.h"

#include <fmt/format.h>

#include <ostream>

#include "io/inputs/import.h"
#include "io/inspection.h"
#include "io/output.h"
#include "io/topology_reader.h"

namespace tokenyard {

void inspect_file(const std::string& name, bool as_json, std::ostream& log) {
  const Json facts = inspect(name);
  print_result(as_json ? result_text(facts) : inspection_text(facts));
  for (const Json& warning : facts["warnings"])
    log << "warning: " << warning.get<std::string>() << '\n';
}

void import_files(const ImportRequest& request, std::ostream& log) {
  std::vector<std::string> inputs = request.paths;
  inputs.push_back(request.base);
  check_outputs({request.output}, inputs);
  std::vector<TextFile> files;
  files.reserve(request.paths.size());
  for (const std::string& path : request.paths)
    files.push_back(read_text(path, {"tokenyard"}, max_document_mebibytes));
  std::optional<Node> base;
  if (!request.base.empty()) base = {{"--base"}, "", request.base};
  Imported imported = import_topology(files, base);
  // What is written must be readable.
  read_topology(imported.document());
  if (base && !is_preset("topologies", request.base))
    imported.values[0].text = path_from(request.output, request.base);
  if (request.output.empty()) return print_result(imported.yaml());

  write_file(request.output, {imported.yaml()});
  for (const Imported::Value& value : imported.values) {
    if (value.is_assumed)
      log << fmt::format("assumed {}: {} ({})\n", value.key, value.text, value.reason);
  }
  print_result(fmt::format("wrote {}\n", printable(request.output)));
}

}  // namespace tokenyard
