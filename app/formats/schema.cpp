#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/files/presets.h"
#include "app/formats/scenario.h"
#include "app/formats/search.h"

namespace tokenyard::app {
namespace {

Json any_of(const std::vector<Json>& forms) {
  return forms.size() == 1 ? forms[0] : Json{{"anyOf", forms}};
}
Json enum_of(const NameList& names) { return {{"enum", names}}; }
Json array_of(const Json& item) { return {{"type", "array"}, {"items", item}}; }

/// A shipped name, a path, or for a topology a list of files.
std::vector<Json> references_to(std::string_view kind) {
  const Json path = {{"type", "string"}};
  const char* folder = kind == "topology" ? "topologies"
                       : kind == "model"  ? "scenarios/models"
                                          : "scenarios";
  std::vector<Json> forms = {enum_of(names_in(presets_in(folder))), path};
  if (kind == "topology") forms.push_back(array_of(path));
  return forms;
}

Json object_of(const Keys& keys);

/// The fullest form is the first.
Json schema_for(const ValueSpec& spec) {
  using enum ValueSpec::Type;
  std::vector<Json> forms;
  if (spec.type == integer || spec.type == number) {
    forms.push_back({{"type", spec.type == integer ? "integer" : "number"},
                     {"minimum", whole_if_it_is(spec.least)},
                     {"maximum", whole_if_it_is(spec.most)}});
  } else if (spec.type == quantity) {
    // A ratio needs no unit.
    const bool is_ratio = spec.names[0].find(' ') == std::string_view::npos;
    forms.push_back({{"type", is_ratio ? Json::array({"string", "number"}) : Json("string")},
                     {"title", fmt::format("{} to {}", spec.names[0], spec.names[1])}});
  } else if (spec.type == section) {
    forms.push_back(object_of(*spec.keys));
    if (!spec.what.empty())
      forms.push_back(schema_for(find_named(*spec.keys, spec.what, "key").value));
  } else if (spec.type == name) {
    forms.push_back(enum_of(spec.names));
  } else if (spec.what.empty()) {
    forms.push_back({{"type", spec.type == boolean ? "boolean" : "string"}});
  } else {
    forms = references_to(spec.what);
    if (spec.type == document)
      forms.insert(forms.begin(), Json{{"$ref", fmt::format("#/definitions/{}", spec.what)}});
  }
  if (!spec.pattern.empty()) forms.push_back({{"type", "string"}, {"pattern", spec.pattern}});
  for (const ValueSpec& item : spec.list_of) forms.push_back(array_of(schema_for(item)));
  if (!spec.word.empty()) forms.push_back(enum_of({spec.word}));
  return any_of(forms);
}

Json object_of(const Keys& keys) {
  Json object = {{"type", "object"}, {"additionalProperties", keys.empty()}};
  for (const auto& [name, value, help, fallback] : keys) {
    const std::string_view otherwise = fallback.words.empty() ? value.initial : fallback.words;
    Json& own = object["properties"][std::string(name)] = schema_for(value);
    own["description"] = fallback.is_required ? fmt::format("{}. Required.", help)
                         : otherwise.empty()  ? fmt::format("{}.", help)
                                              : fmt::format("{}. Default: {}.", help, otherwise);
  }
  return object;
}

/// Adds each key under `pointer`, dotted, with a reference to its own schema.
void add_dotted(const Json& root, const std::string& pointer, const std::string& prefix,
                Json& keys) {
  const Json& schema = root[Json::json_pointer(pointer.substr(1))];
  if (schema.contains("$ref")) return add_dotted(root, schema["$ref"], prefix, keys);
  if (schema.contains("anyOf")) return add_dotted(root, pointer + "/anyOf/0", prefix, keys);
  if (!schema.contains("properties")) return;
  for (const auto& property : schema["properties"].items()) {
    const std::string& key = property.key();
    if (prefix.empty() && (key == "search" || key == "version" || key == "base")) continue;
    const std::string place = (pointer + "/properties/").append(key);
    keys[prefix + key] = {{"$ref", place}};
    add_dotted(root, place, prefix + key + ".", keys);
  }
}

/// A search takes a list of values for any key of the scenario.
void add_search_axes(Json& root) {
  Json values;
  add_dotted(root, "#", "", values);
  Json& search = root["properties"]["search"]["anyOf"][0]["properties"];
  search["variants"]["anyOf"][0] =
      array_of({{"type", "object"}, {"additionalProperties", false}, {"properties", values}});
  for (const auto& [key, value] : values.items())
    search[key] = any_of({array_of(value), enum_of({"none"}), {{"type", "object"}}});
}

}  // namespace

Json schema_of(std::string_view kind) {
  const std::vector<Choice<Keys>> kinds = {{"scenario", scenario_keys()},
                                           {"model", sim::Model().keys()},
                                           {"topology", sim::Topology().keys()}};
  const auto document = [&](std::string_view own) {
    return object_of(with_base(own, find_named(kinds, own, "kind").value));
  };
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                 {"title", "A tokenyard " + std::string(kind)}};
  schema.update(document(kind));
  if (kind != "scenario") return schema;
  schema["definitions"] = {{"model", document("model")}, {"topology", document("topology")}};
  add_search_axes(schema);
  return schema;
}

}  // namespace tokenyard::app
