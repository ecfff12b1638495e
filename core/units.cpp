#include "core/units.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <regex>
#include <vector>

#include "core/error.h"

namespace tokenyard {
namespace {

struct Unit {
  std::string name;
  double factor;
};

struct Reading {
  double number;
  std::string unit;
};

std::optional<Reading> split(std::string_view text) {
  constexpr std::size_t longest = 64;
  // An underscore must set off thousands, so that a slip such as 1_28 is not read as a number.
  static const std::regex pattern(
      R"(\s*\+?(-?(?:\d{1,3}(?:_\d{3})+|\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*)");
  std::match_results<std::string_view::const_iterator> parts;
  if (text.size() > longest || !std::regex_match(text.begin(), text.end(), parts, pattern)) {
    return std::nullopt;
  }
  std::string digits = parts[1];
  std::erase(digits, '_');
  double number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc()) {
    return std::nullopt;
  }
  return Reading{number, parts[2]};
}

double parse_quantity(std::string_view text, const std::vector<Unit>& units,
                      std::string_view expected) {
  if (const auto reading = split(text)) {
    for (const Unit& unit : units) {
      const double value = reading->number * unit.factor;
      if (unit.name == reading->unit && std::isfinite(value)) return value;
    }
  }
  throw InputError(fmt::format("{} is not {}", quote(text), expected));
}

std::vector<Unit> with_prefixes(const std::vector<Unit>& bases) {
  const std::vector<Unit> prefixes = {{"", 1},        {"k", 1e3},     {"M", 1e6},
                                      {"G", 1e9},     {"T", 1e12},    {"P", 1e15},
                                      {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}};
  std::vector<Unit> units;
  for (const Unit& prefix : prefixes) {
    for (const Unit& base : bases) {
      units.push_back({prefix.name + base.name, prefix.factor * base.factor});
    }
  }
  return units;
}

}  // namespace

double parse_number(std::string_view text) {
  // Most are plain, and a trace has millions.
  double plain = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), plain);
  if (error == std::errc() && end == text.data() + text.size() && std::isfinite(plain))
    return plain;
  return parse_quantity(text, {{"", 1}}, "a plain number, such as 4096 or 1.5");
}

Seconds parse_time(std::string_view text) {
  return {parse_quantity(
      text, {{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"μs", 1e-6}, {"ms", 1e-3}, {"s", 1}},
      "a time; give it in ns, us, ms or s, as in \"2.7 us\"")};
}

Bytes parse_size(std::string_view text) {
  return {parse_quantity(text, with_prefixes({{"B", 1}}), R"(a size, such as "80 GiB")")};
}

BytesPerSecond parse_bandwidth(std::string_view text) {
  return {parse_quantity(
      text, with_prefixes({{"B/s", 1}, {"b/s", 0.125}, {"bit/s", 0.125}, {"bps", 0.125}}),
      R"(a bandwidth; write bits as "400 Gb/s" or bytes as "50 GB/s", for one direction)")};
}

FlopsPerSecond parse_flops(std::string_view text) {
  return {parse_quantity(text, with_prefixes({{"FLOPS", 1}, {"FLOP/s", 1}}),
                         "a rate of arithmetic, such as \"989 TFLOPS\"")};
}

std::string to_text(Bytes size) {
  constexpr std::array names = {"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t step = 0;
  for (; size.value >= 999.5 && step + 1 < names.size(); ++step) size = size / 1000;
  return fmt::format("{:.3g} {}", size.value, names.at(step));
}

std::string to_text(Seconds time) {
  if (time.value < 1e-3) return fmt::format("{:.1f} us", microseconds(time));
  return time.value < 1 ? fmt::format("{:#.4g} ms", time.value * 1e3)
                        : fmt::format("{:.3f} s", time.value);
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tokenyard
