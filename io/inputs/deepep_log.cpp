#include "io/inputs/deepep_log.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <regex>
#include <tuple>

namespace tokenyard {
namespace {

constexpr std::size_t longest_line = 4096;

std::vector<std::smatch> matches(const std::string& text, const std::regex& pattern) {
  return {std::sregex_iterator(text.begin(), text.end(), pattern), std::sregex_iterator()};
}

class Reader {
 public:
  void read(const Line& line) {
    place_ = line.place;
    const std::string text = line.text.substr(0, longest_line);
    if (boost::contains(text, "[config]")) has_normal_settings_ = false;
    read_settings(text);
    read_best(text);
    // Ranks print at once, so their lines can run together.
    static const std::regex low_latency(
        R"(\[rank (\d{1,6})\] Dispatch (\+ combine )?bandwidth: (\S+) GB/s, avg_t=(\S+) us(?: \| Combine bandwidth: (\S+) GB/s, avg_t=(\S+) us)?)");
    for (const std::smatch& found : matches(text, low_latency)) {
      add_timed(found[2].matched ? "round_trip" : "dispatch", found, 3);
      if (found[5].matched) add_timed("combine", found, 5);
    }
    static const std::regex v2(
        R"(EP: *(\d{1,6})/(\d{1,6}) \| ([a-z ]+): (\S+) GB/s \(SO\), (\S+) GB/s \(SU\), (\S+) us, (\S+) bytes)");
    for (const std::smatch& found : matches(text, v2)) {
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
    static const std::vector<std::pair<const char*, std::regex>> patterns = [] {
      std::vector<std::pair<const char*, std::regex>> all;
      for (const auto& [name, before] :
           {std::pair{"tokens_per_rank", R"(num_tokens=|> Tokens: (?:\d+ \(max: )?)"},
            {"hidden", "hidden=|, hidden: "},
            {"top_k", "num_topk=|> Experts: "},
            {"top_groups", "num_topk_groups="},
            {"experts", R"(num_experts=|> Experts: \d+/)"},
            {"sms", "SMs |> #SM: "},
            {"fp8", "use_fp8_dispatch="}}) {
        all.emplace_back(name, std::string("(?:") + before + R"()(\d{1,9})\b)");
      }
      return all;
    }();
    for (const auto& [name, pattern] : patterns) {
      if (std::smatch found; std::regex_search(text, found, pattern))
        settings_[name] = std::stoll(found[1]);
    }
  }

  void read_best(const std::string& text) {
    static const std::regex best(
        R"(Best (dispatch|combine)(?: \((FP8|BF16)\))?:.*?(?:([^\s,:]+) GB/s \(RDMA\), )?([^\s,:]+) GB/s \(NVL\))");
    // Where notify and transmit are both given, the rates are of the second alone.
    static const std::regex time(R"((?:transmit: |\+ |, t: )(\S+) us)");
    std::smatch found;
    if (!std::regex_search(text, found, best)) return;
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
