#include "io/report_parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>

#include "core/error.h"

namespace tokenyard {

std::string list_text(std::string_view heading, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines)
    text += fmt::format("{:10} {}\n", text.empty() ? heading : "", line);
  return text;
}

std::string columns_text(const Cells& rows) {
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < rows[0].size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, row[column].size());
    const bool has_numbers = std::all_of(rows.begin() + 1, rows.end(), [&](const auto& row) {
      return row[column].empty() || row[column].find_first_of("0123456789+-") == 0;
    });
    for (std::size_t i = 0; i < rows.size(); ++i) {
      lines[i] += has_numbers ? fmt::format("  {:>{}}", rows[i][column], width)
                              : fmt::format("  {:{}}", rows[i][column], width);
    }
  }
  for (std::string& line : lines) boost::trim_right(line);
  return boost::join(lines, "\n") + "\n";
}

std::string shell_word(const std::string& text) {
  const bool is_plain =
      !text.empty() && boost::all(text, boost::is_alnum() || boost::is_any_of("._=-/:"));
  if (is_plain) return text;
  if (printable(text) == text) return "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
  const std::string escaped = boost::replace_all_copy(text, "\\", "\\\\");
  return "$'" + printable(boost::replace_all_copy(escaped, "'", "\\'")) + "'";
}

std::string settings_text(const std::vector<std::string>& settings) {
  std::string text;
  for (const std::string& setting : settings) text += " --set " + shell_word(setting);
  return text;
}

Json time_json(Seconds time, const Trust& trust) {
  return {{"time_us", microseconds(time)},
          {"low_us", microseconds(trust.low(time))},
          {"high_us", microseconds(trust.high(time))},
          {"basis", name_of(trust.basis)},
          {"basis_reasons", trust.reasons}};
}

Json whole_if_it_is(double value) {
  return value == std::floor(value) && std::abs(value) < 9e18 ? Json(std::llround(value))
                                                              : Json(value);
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string result_text(const Json& result) {
  Json whole = {{"version", result_version}};
  whole.update(result);
  return json_text(whole);
}

}  // namespace tokenyard
