#include "app/files/lines.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>

namespace tokenyard::app {
namespace {

std::string cleaned(std::string_view raw) {
  constexpr std::string_view tag = "<stdout>:";
  if (const std::size_t at = raw.find(tag); at != std::string_view::npos) {
    raw.remove_prefix(at + tag.size());
  }
  std::string text;
  text.reserve(raw.size());
  for (std::size_t i = 0; i < raw.size(); ++i) {
    // A paste may lose the escape character of "ESC[4m", and keep the rest.
    const std::size_t end = raw[i] == '[' ? raw.find_first_not_of("0123456789;", i + 1) : i;
    if (end > i + 1 && end < raw.size() && raw[end] == 'm') {
      i = end;
    } else if (raw[i] != '\x1b') {
      text += raw[i];
    }
  }
  return text;
}

}  // namespace

std::vector<std::string> Line::words() const {
  std::vector<std::string> words;
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
  boost::split(words, text, is_space, boost::token_compress_on);
  std::erase(words, "");
  return words;
}

std::vector<Line> lines_of(const TextFile& file, const std::vector<std::string_view>& marks) {
  const std::string lower = lower_case(file.text);
  // Where each mark comes next, so that the lines between cost nothing.
  std::vector<std::size_t> ahead(marks.size());
  const auto next_mark = [&](std::size_t from) {
    for (std::size_t i = 0; i < marks.size(); ++i) {
      if (ahead[i] <= from) ahead[i] = lower.find(marks[i], from);
    }
    return marks.empty() ? from : std::ranges::min(ahead);
  };
  std::vector<Line> lines;
  std::string_view rest = file.text;
  std::size_t mark = next_mark(0);
  for (int number = 1; !rest.empty() && mark != std::string::npos; ++number) {
    const std::string_view raw(
        rest.begin(), std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }));
    rest.remove_prefix(raw.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
    const std::size_t end = lower.size() - rest.size();
    if (mark >= end) continue;
    if (!raw.empty()) lines.push_back({{file.path, number, 1}, cleaned(raw)});
    mark = next_mark(end);
  }
  return lines;
}

std::optional<double> number_in(std::string_view word) {
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

}  // namespace tokenyard::app
