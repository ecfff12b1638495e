#include "io/inputs/deepep_log.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <regex>
#include <tuple>

namespace tokenyard {
namespace {

constexpr std::size_t longest_line = 4096;

/// Tried only where its fixed start stands, as a search by std::regex is slow.
class Pattern {
 public:
  Pattern(std::string_view start, const std::string& rest) : start_(start), rest_(rest) {}

  std::vector<std::smatch> matches(const std::string& text) const {
    std::vector<std::smatch> all;
    for (std::size_t at = 0; (at = text.find(start_, at)) != std::string::npos;) {
      at += start_.size();
      std::smatch found;
      if (std::regex_search(text.begin() + static_cast<Index>(at), text.end(), found, rest_,
                            std::regex_constants::match_continuous)) {
        at += found.length();
        all.push_back(std::move(found));
      }
    }
    return all;
  }

 private:
  std::string_view start_;
  std::regex rest_;
};

class Reader {
 public:
  void read(const Line& line) {
    place_ = line.place;
    const std::string text = line.text.substr(0, longest_line);
    if (boost::contains(text, "[config]")) has_normal_settings_ = false;
    read_settings(text);
    read_best(text);
    // Ranks print at once, so their lines can run together.
    static const Pattern low_latency(
        "[rank ",
        R"((\d{1,6})\] Dispatch (\+ combine )?bandwidth: (\S+) GB/s, avg_t=(\S+) us(?: \| Combine bandwidth: (\S+) GB/s, avg_t=(\S+) us)?)");
    for (const std::smatch& found : low_latency.matches(text)) {
      add_timed(found[2].matched ? "round_trip" : "dispatch", found, 3);
      if (found[5].matched) add_timed("combine", found, 5);
    }
    static const Pattern v2(
        "EP:",
        R"( *(\d{1,6})/(\d{1,6}) \| ([a-z ]+): (\S+) GB/s \(SO\), (\S+) GB/s \(SU\), (\S+) us, (\S+) bytes)");
    for (const std::smatch& found : v2.matches(text)) {
      settings_["ranks"] = std::stoll(found[2]);
      results.push_back({place_, "deepep-v2", boost::replace_all_copy(found[3].str(), " ", "_"),
                         std::stoll(found[1]), number(found[4]), number(found[5]), number(found[6]),
                         number(found[7]), settings_});
    }
  }

  std::vector<DeepepResult> results;

 private:
  double number(const std::string& word) const {
    const std::optional<double> value = number_in(word);
    if (!value || *value < 0 || *value > 1e15)
      throw InputError(place_, quote(word) + " is not a rate or a time");
    return *value;
  }

  void read_settings(const std::string& text) {
    static const std::string count = R"((\d{1,9})\b)";
    static const std::vector<std::pair<const char*, Pattern>> patterns = {
        {"tokens_per_rank", {"num_tokens=", count}},
        {"tokens_per_rank", {"> Tokens: ", R"((?:\d+ \(max: )?)" + count}},
        {"hidden", {"hidden=", count}},
        {"hidden", {", hidden: ", count}},
        {"top_k", {"num_topk=", count}},
        {"top_k", {"> Experts: ", count}},
        {"top_groups", {"num_topk_groups=", count}},
        {"experts", {"num_experts=", count}},
        {"experts", {"> Experts: ", R"(\d+/)" + count}},
        {"sms", {"SMs ", count}},
        {"sms", {"> #SM: ", count}},
        {"fp8", {"use_fp8_dispatch=", count}}};
    for (const auto& [name, pattern] : patterns) {
      if (const auto found = pattern.matches(text); !found.empty())
        settings_[name] = std::stoll(found[0][1]);
    }
  }

  void read_best(const std::string& text) {
    static const Pattern best(
        "Best ",
        R"((dispatch|combine)(?: \((FP8|BF16)\))?:.*?(?:([^\s,:]+) GB/s \(RDMA\), )?([^\s,:]+) GB/s \(NVL\))");
    // Where notify and transmit are both given, the rates are of the second alone.
    static const std::regex time(R"((?:transmit: |\+ |, t: )(\S+) us)");
    const std::vector<std::smatch> all = best.matches(text);
    if (all.empty()) return;
    std::smatch found = all[0];
    DeepepResult result{place_, "deepep-normal", found[1]};
    if (found[2].matched) result.phase += "_" + lower_case(found[2].str());
    if (found[3].matched) result.scale_out = number(found[3]);
    result.scale_up = number(found[4]);
    if (std::regex_search(text, found, time)) result.time_us = number(found[1]);
    result.settings = settings_;
    has_normal_settings_ = true;
    results.push_back(std::move(result));
  }

  void add_timed(const char* phase, const std::smatch& found, std::size_t rate) {
    const double time_us = number(found[rate + 1]);
    results.push_back({place_,
                       "deepep-low-latency",
                       phase,
                       std::stoll(found[1]),
                       {},
                       {},
                       time_us,
                       number(found[rate]) * 1e3 * time_us,
                       has_normal_settings_ ? Named<Index>{} : settings_});
  }

  Location place_;
  Named<Index> settings_;
  bool has_normal_settings_ = false;  ///< A low-latency test that follows has a shape of its own.
};

}  // namespace

std::vector<DeepepResult> read_deepep_log(const TextFile& file) {
  Reader reader;
  for (const Line& line : lines_of(file, {"[config]", "best ", "avg_t=", "(su)", " > "}))
    reader.read(line);
  if (reader.results.empty()) {
    throw InputError(
        {file.path},
        R"(there is no result of DeepEP's tests: no "Best dispatch" or "Best combine", no "[rank N] Dispatch", and no "EP: N/M")");
  }
  // Dispatch before combine before both, whichever was printed first.
  const auto order = [](const DeepepResult& result) {
    const bool is_v1_dispatch = result.phase.starts_with("dispatch");
    return std::tuple(result.rank, result.phase == "round_trip", !is_v1_dispatch,
                      result.phase == "dispatch_bf16", result.place.line);
  };
  std::ranges::sort(reader.results, {}, order);
  return reader.results;
}

}  // namespace tokenyard
