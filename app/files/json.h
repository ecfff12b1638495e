#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

/// Null if it is unset.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  template <class Json>
  static void to_json(Json& json, const std::optional<T>& value) {
    json = value ? Json(*value) : Json();
  }
};

namespace tokenyard::app {

/// Of results, whose fields keep their order. What is read has sorted keys, which are quick to
/// find.
using Json = nlohmann::ordered_json;

/// Throws InputError, which calls the text `what`, for bad syntax, a repeated key, or nesting more
/// than 64 deep.
nlohmann::json parse_json(std::string_view text, std::string_view what);

/// An integer where that loses nothing.
Json whole_if_it_is(double value);

/// Indented, with a mark for each byte that is not UTF-8.
std::string json_text(const Json& json);

}  // namespace tokenyard::app
