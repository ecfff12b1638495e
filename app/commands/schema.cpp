#include <nlohmann/json.hpp>

#include "app/commands/registry.h"
#include "app/formats/scenario.h"

namespace tokenyard::app {

Command schema_command(const Invocation& /*invocation*/) {
  const auto kind = std::make_shared<std::string>();
  return {"schema",
          "Print a JSON Schema, for completion in an editor",
          {{"KIND", kind.get(), "", "scenario, model or topology", true}},
          [=] { return print_report({}, json_text(schema_of(*kind))); }};
}

}  // namespace tokenyard::app
