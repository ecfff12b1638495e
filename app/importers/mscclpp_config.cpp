#include "app/importers/mscclpp_config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <tuple>

#include "app/files/json.h"
#include "app/importers/registry.h"
#include "core/units.h"

namespace tokenyard::app {
namespace {

using nlohmann::json;
using reference::mscclpp::Profile;
using reference::mscclpp::TunedConfig;
using reference::mscclpp::Tunings;

/// A value and the way to it. Its conversions are Python's `int`, `float` and `str`.
struct Value {
  const json& held;
  const std::string& source;
  std::string path;

  [[noreturn]] void refuse(std::string_view cause, std::string_view error = "ValueError") const {
    throw TunedConfigError(
        {source}, fmt::format("{} {}", path.empty() ? "the file" : printable(path), cause), error);
  }

  /// Null if it is missing.
  Value operator[](const std::string& key) const {
    static const json null;
    if (!held.is_object()) refuse("must be an object");
    return {held.contains(key) ? held[key] : null, source, path.empty() ? key : path + "." + key};
  }

  Value at(std::size_t index) const {
    return {held[index], source, fmt::format("{}[{}]", path, index)};
  }

  std::string text() const { return held.is_string() ? held.get<std::string>() : held.dump(); }

  double number() const {
    if (held.is_number()) return held.get<double>();
    if (held.is_boolean()) return held.get<bool>() ? 1 : 0;
    if (!held.is_string()) refuse("must be a number", "TypeError");
    try {
      return parse_number(text());
    } catch (const InputError&) {
      refuse("must be a number, not " + quote(text()));
    }
  }

  Index integer() const {
    const double value = number();
    if (std::fabs(value) > 0x1p53) refuse("is too large");
    if (held.is_string() && text().find_first_of(".eE") != std::string::npos) {
      refuse("must be a whole number, not " + quote(text()));
    }
    return static_cast<Index>(value);
  }

  Index positive() const {
    if (integer() <= 0) refuse("must be positive");
    return integer();
  }

  template <class Read>
  auto unless_null(Read read) const {
    return held.is_null() ? std::nullopt : std::optional((this->*read)());
  }
};

TunedConfig read_entry(const Value& entry) {
  if (!entry.held.contains("algorithm")) entry["algorithm"].refuse("is missing", "KeyError");
  const Value symmetric = entry["symmetric_memory"];
  if (!symmetric.held.is_null() && !symmetric.held.is_boolean())
    symmetric.refuse("must be true or false");
  return {entry["algorithm"].text(), entry["nblocks"].unless_null(&Value::integer),
          entry["nthreads"].unless_null(&Value::integer), symmetric.held == true,
          entry["time_us"].unless_null(&Value::number)};
}

Tunings read_collectives(const Value& collectives) {
  if (!collectives.held.is_object()) collectives.refuse("must be an object");
  Tunings tunings;
  for (const auto& [name, given] : collectives.held.items()) {
    const Value entries = given.is_object() ? collectives[name]["configs"] : collectives[name];
    if (!entries.held.is_array() && (!given.is_object() || given.contains("configs"))) continue;
    auto& by_size = tunings[name];
    for (std::size_t i = 0; i < entries.held.size(); ++i) {
      const Index size = entries.at(i)["message_size"].positive();
      const TunedConfig config = read_entry(entries.at(i));
      if (by_size.emplace(size, config).first->second != config) {
        entries.at(i).refuse("differs from an earlier entry of the same size", "TypeError");
      }
    }
  }
  return tunings;
}

std::string literal(const json& value) { return value.dump(-1, ' ', true); }

/// One item on each line, `depth` levels in.
std::string block(std::string_view brackets, const std::vector<std::string>& items,
                  std::size_t depth) {
  if (items.empty()) return std::string(brackets);
  const std::string outer = "\n" + std::string(2 * depth, ' ');
  return fmt::format("{}{}  {}{}{}", brackets[0], outer, fmt::join(items, "," + outer + "  "),
                     outer, brackets[1]);
}

std::string entry_text(Index size, const TunedConfig& config) {
  std::string text =
      fmt::format(R"({{"message_size": {}, "algorithm": {})", size, literal(config.algorithm));
  if (config.blocks) text += fmt::format(R"(, "nblocks": {})", *config.blocks);
  if (config.threads) text += fmt::format(R"(, "nthreads": {})", *config.threads);
  if (config.symmetric_memory) text += R"(, "symmetric_memory": true)";
  if (config.time_us) text += R"(, "time_us": )" + literal(*config.time_us);
  return text + "}";
}

std::string profile_text(const Profile& profile, const Tunings& tunings) {
  std::vector<std::string> collectives;
  for (const auto& [name, by_size] : tunings) {
    std::vector<std::string> entries;
    entries.reserve(by_size.size());
    for (const auto& [size, config] : by_size) entries.push_back(entry_text(size, config));
    collectives.push_back(literal(name) + ": " + block("[]", entries, 4));
  }
  std::vector<std::string> fields;
  if (profile.sku) fields.push_back(R"("sku": )" + literal(*profile.sku));
  if (profile.scale) fields.push_back(fmt::format(R"("scale": {})", *profile.scale));
  fields.push_back(R"("collectives": )" + block("{}", collectives, 3));
  return block("{}", fields, 2);
}

}  // namespace

reference::mscclpp::TunedConfigStore parse_tuned_config(std::string_view text,
                                                        const std::string& source) {
  json document;
  try {
    document = parse_json(text, "the file");
  } catch (const InputError& error) {
    throw TunedConfigError({source}, error.what(), "ValueError");
  }
  // As MSCCL++ does, this passes over the version.
  const Value profiles = Value{document, source, ""}["profiles"];
  if (!profiles.held.is_array()) profiles.refuse("must be a list");
  reference::mscclpp::TunedConfigStore store;
  for (std::size_t i = 0; i < profiles.held.size(); ++i) {
    const Value given = profiles.at(i);
    Profile profile{given["sku"].unless_null(&Value::text),
                    given["scale"].unless_null(&Value::positive)};
    if (profile.sku) profile.sku = reference::mscclpp::normalize_sku(*profile.sku);
    store[profile] =
        given.held.contains("collectives") ? read_collectives(given["collectives"]) : Tunings{};
  }
  return store;
}

std::string tuned_config_text(const reference::mscclpp::TunedConfigStore& store,
                              const std::string& note) {
  std::map<std::tuple<bool, std::string, bool, Index>, std::string> sorted;
  for (const auto& [profile, tunings] : store.profiles) {
    sorted[{!profile.sku, profile.sku.value_or(""), !profile.scale, profile.scale.value_or(0)}] =
        profile_text(profile, tunings);
  }
  std::vector<std::string> profiles;
  profiles.reserve(sorted.size());
  for (const auto& entry : sorted) profiles.push_back(entry.second);
  std::vector<std::string> entries = {R"("version": 1)",
                                      R"("profiles": )" + block("[]", profiles, 1)};
  if (!note.empty())
    entries.insert(entries.begin() + 1,
                   R"("note": )" + json(note).dump(-1, ' ', false, json::error_handler_t::replace));
  return block("{}", entries, 0) + "\n";
}

Importer mscclpp_config::importer() {
  const auto describe = [](const TextFile& file) -> Json {
    check_document_size(file);
    return {{"kind", "tuned-config"},
            {"profiles", parse_tuned_config(file.text, file.path).profiles.size()}};
  };
  return {"MSCCL++'s tuned configs", "JSON with profiles",
          [](const Sniffer& own) { return own.is_json && own.has("\"profiles\""); }, describe};
}

}  // namespace tokenyard::app
