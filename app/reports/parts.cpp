#include "app/reports/parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/quantile.h"

namespace tokenyard::app {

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

std::string errors_cell(const std::vector<double>& ratios) {
  std::vector<double> sizes;
  sizes.reserve(ratios.size());
  for (const double ratio : ratios) sizes.push_back(100 * std::abs(ratio - 1));
  return ratios.empty() ? ""
                        : fmt::format("{:.1f} / {:3.0f}% {:+4.0f}%", quantile(sizes, 0.5),
                                      quantile(sizes, 0.9), 100 * (quantile(ratios, 0.5) - 1));
}

void OrderCounts::add(const sim::Metric& more, const sim::Metric& less, double measured) {
  const sim::Metric ratio = ratio_of(less, more);
  ++pairs;
  in_range += std::max(ratio.value / measured, measured / ratio.value) <= 1 + ratio.error ? 1 : 0;
  for (const auto& [counts, is_one] :
       {std::pair{&wide, measured >= 1.2}, {&sure, !is_tie(less, more)}}) {
    (*counts)[0] += is_one ? 1 : 0;
    (*counts)[1] += is_one && ratio.value > 1 ? 1 : 0;
  }
}

std::string order_text(const std::string& title, const Named<OrderCounts>& counts) {
  if (counts.empty()) return "";
  const auto share = [](Index some, Index all) {
    return all == 0 ? "" : fmt::format("{:.1f}%", 100 * real(some) / real(all));
  };
  Cells rows = {{title, "pairs", "ratio in range", "a fifth apart", "in the right order",
                 "called sure", "rightly"}};
  for (const auto& [name, own] : counts) {
    rows.push_back({name, fmt::to_string(own.pairs), share(own.in_range, own.pairs),
                    fmt::to_string(own.wide[0]), share(own.wide[1], own.wide[0]),
                    fmt::to_string(own.sure[0]), share(own.sure[1], own.sure[0])});
  }
  return "\n" + columns_text(rows);
}

std::string basis_text(std::vector<std::string> reasons) {
  if (const Index more = std::ssize(reasons) - 2; more > 0) {
    reasons.resize(2);
    reasons.back() += fmt::format("; --format json has {} more", more);
  }
  return list_text("basis", reasons);
}

Json time_json(Seconds time, const sim::Confidence& confidence) {
  return {{"time_us", microseconds(time)},
          {"low_us", microseconds(confidence.low(time))},
          {"high_us", microseconds(confidence.high(time))},
          {"basis", name_of(confidence.basis)},
          {"basis_reasons", confidence.reasons}};
}

std::string result_text(const Json& result) {
  Json whole = {{"version", result_version}};
  whole.update(result);
  return json_text(whole);
}

}  // namespace tokenyard::app
