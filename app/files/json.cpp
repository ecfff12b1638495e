#include "app/files/json.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "core/require.h"

namespace tokenyard::app {
namespace {

using nlohmann::json;

/// The parser itself would keep the last of two equal keys, and nest without end.
class Inspector : public json::json_sax_t {
 public:
  explicit Inspector(std::string_view what) : what_(what) {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }

  bool start_object(std::size_t /*size*/) override {
    require(keys_.size() < 64, "{} is nested more than 64 deep", what_);
    keys_.emplace_back();
    return true;
  }
  bool key(string_t& name) override {
    require(keys_.back().insert(name).second, "{} has the key {} twice", what_, quote(name));
    return true;
  }
  bool end_object() override {
    keys_.pop_back();
    return true;
  }
  bool start_array(std::size_t size) override { return start_object(size); }
  bool end_array() override { return end_object(); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const json::exception& error) override {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(' ') + 1);  // The library's code for the error.
    throw InputError(
        fmt::format("{} is not valid JSON: {}", what_,
                    printable(cause.substr(0, cause.find("; last read")).substr(0, 200))));
  }

 private:
  std::string_view what_;
  std::vector<std::set<std::string>> keys_;
};

}  // namespace

json parse_json(std::string_view text, std::string_view what) {
  Inspector inspector(what);
  json::sax_parse(text, &inspector);
  return json::parse(text);
}

Json whole_if_it_is(double value) {
  return value == std::floor(value) && std::abs(value) < 9e18 ? Json(std::llround(value))
                                                              : Json(value);
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tokenyard::app
