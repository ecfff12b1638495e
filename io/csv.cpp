#include "io/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <regex>

namespace tokenyard {
namespace {

constexpr std::size_t max_columns = 256;

std::string key_of(const std::string& heading) {
  return lower_case(boost::replace_all_copy(heading, " ", "_"));
}

std::optional<std::size_t> start_of_headings(std::string_view text, std::string_view heading) {
  constexpr std::size_t most_title_bytes = 1 << 14;
  text = text.substr(0, most_title_bytes);
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view line = text.substr(start, text.find_first_of("\r\n", start) - start);
    std::vector<std::string> cells;
    boost::split(cells, line, boost::is_any_of(",;\t"));
    const auto is_it = [&](const std::string& cell) {
      return key_of(boost::trim_copy_if(cell, boost::is_any_of("\" "))) == heading;
    };
    if (!boost::trim_left_copy(cells[0]).starts_with('#') && std::ranges::any_of(cells, is_it))
      return start;
    start += line.size() + 1;
  }
  return std::nullopt;
}

void check_version(const std::string& titles, const std::string& source) {
  static const std::regex tag(R"(tokenyard-table/(\d{1,9}))", std::regex::icase);
  std::smatch found;
  if (!std::regex_search(titles, found, tag) || found[1] == "1") return;
  throw InputError(
      {source}, fmt::format("{} needs a newer tokenyard; this one reads version 1", found.str()));
}

}  // namespace

bool has_heading(std::string_view text, std::string_view heading) {
  return start_of_headings(text, heading).has_value();
}

CsvReader::CsvReader(std::string_view text, const std::string& source, std::string_view heading)
    : text_(text), place_{source, 1, 1}, headings_{{source}} {
  if (text_.find('\0') != std::string_view::npos) {
    throw InputError({source}, "the file is not UTF-8 text; save it as CSV in UTF-8");
  }
  const std::size_t start = start_of_headings(text, heading).value_or(0);
  check_version(std::string(text.substr(0, start)), source);
  while (text.size() - text_.size() < start) take();
  const std::size_t first = text_.find_first_of(",;\t");
  if (first != std::string_view::npos) separator_ = text_[first];
  for (const Node& cell : cells()) {
    keys_.push_back(key_of(cell.text.value_or("")));
    if (keys_.back().empty()) continue;
    if (headings_.find(keys_.back()) != nullptr) {
      throw InputError(cell.place, "the column " + quote(keys_.back()) + " is repeated");
    }
    headings_.child(keys_.back(), cell.place);
  }
  if (keys_.empty()) throw InputError({source}, "the file is empty");
}

std::optional<Node> CsvReader::next() {
  std::vector<Node> all = cells();
  if (all.empty()) return std::nullopt;
  Node row{all[0].place};
  if (all.size() != keys_.size()) {
    throw InputError(row.place, fmt::format("this row has {} cells, and the headings {}",
                                            all.size(), keys_.size()));
  }
  row.entries.reserve(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].text) row.entries.push_back({keys_[i], all[i].place, std::move(all[i])});
  }
  return row;
}

/// Of the next row with something in it, or none at the end.
std::vector<Node> CsvReader::cells() {
  while (!text_.empty()) {
    std::vector<Node> all;
    all.reserve(keys_.size());
    do {
      if (all.size() == max_columns) {
        throw InputError(place_, fmt::format("a row may have at most {} cells", max_columns));
      }
      all.push_back(cell());
    } while (!text_.empty() && take() == separator_);
    if (!std::ranges::all_of(all, &Node::is_empty)) return all;
  }
  return {};
}

Node CsvReader::cell() {
  Node node{place_};
  std::string value;
  bool is_quoted = false;
  while (!text_.empty()) {
    const char next = text_.front();
    if (!is_quoted && (next == separator_ || next == '\n' || next == '\r')) break;
    if (is_quoted && text_.starts_with("\"\"")) {
      take();
    } else if (next == '"' && (is_quoted || boost::all(value, boost::is_space()))) {
      is_quoted = !is_quoted;
      take();
      continue;
    }
    value += take();
  }
  if (is_quoted) throw InputError(node.place, "this quote is never closed");
  boost::trim_if(value,
                 [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); });
  if (!value.empty()) node.text = std::move(value);
  return node;
}

char CsvReader::take() {
  if (text_.starts_with("\r\n")) text_.remove_prefix(1);
  const char next = text_.front();
  text_.remove_prefix(1);
  ++place_.column;
  if (next == '\n' || next == '\r') place_ = {place_.source, place_.line + 1, 1};
  return next;
}

void respell_decimal_comma(Node& cell) {
  static const std::regex with_comma(R"(\d+,\d+)");
  static const std::regex with_thousands(R"([1-9]\d{0,2}\.\d{3})");
  const std::string text = cell.text.value_or("");
  if (text.size() > 32) return;
  if (std::regex_match(text, with_comma)) cell.text = boost::replace_all_copy(text, ",", ".");
  if (std::regex_match(text, with_thousands)) {
    throw InputError(cell.place,
                     fmt::format("between semicolons, {} may be thousands or a fraction; write it "
                                 "without the point, or with a comma",
                                 text));
  }
}

std::string csv_cell(std::string_view text) {
  std::string cell = printable(text);
  if (cell.find_first_of("=+-@") == cell.find_first_not_of(' ') &&
      !boost::all(cell, boost::is_space()))
    cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
}

}  // namespace tokenyard
