#include "io/inputs/nccl_log.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <set>
#include <span>

#include "io/fields.h"

namespace tokenyard {
namespace {

using Words = std::vector<std::string>;

constexpr std::array<Choice<double>, 13> type_bytes = {{{"int8", 1},
                                                        {"uint8", 1},
                                                        {"char", 1},
                                                        {"f8e4m3", 1},
                                                        {"f8e5m2", 1},
                                                        {"half", 2},
                                                        {"bfloat16", 2},
                                                        {"int32", 4},
                                                        {"uint32", 4},
                                                        {"float", 4},
                                                        {"int64", 8},
                                                        {"uint64", 8},
                                                        {"double", 8}}};

/// The word after `key`, or nothing.
std::string after(const Words& words, std::string_view key) {
  const auto found = std::ranges::find(words, key);
  return words.end() - found > 1 ? found[1] : "";
}

/// What one row shows of a call, apart from its times.
struct Clues {
  double parts = 1;  ///< Its size over its count of values: 1, or the ranks.
  bool reduces = false;
  bool has_root = false;
  /// All-to-all cannot be checked in place; in old logs it heads a column that it leaves blank.
  bool shows_alltoall = false;
  bool is_alltoall = false;
};

void infer(NcclTable& table, const NcclTable::Row& row, const Clues& clues) {
  table.inferred_collective.clear();
  table.inferred_ranks.reset();
  if (clues.has_root) return;
  if (clues.parts > 1.5 && clues.parts < 1e9) {
    table.inferred_ranks = std::llround(clues.parts);
    if (clues.reduces) table.inferred_collective = "reduce_scatter";
    if (!clues.reduces && clues.shows_alltoall)
      table.inferred_collective = clues.is_alltoall ? "alltoall" : "all_gather";
    return;
  }
  // An allreduce has busbw = algbw x 2 (n - 1) / n, and both have two decimals.
  const auto ranks = [&](double error) {
    return 1 / (1 - (row.busbw + error) / (row.algbw - error) / 2);
  };
  if (!clues.reduces || row.algbw < 1 ||
      (ranks(0) < 2.5 && ranks(0) > 0 && (!clues.shows_alltoall || clues.is_alltoall)))
    return;
  table.inferred_collective = "all_reduce";
  if (ranks(0.005) > 0 && ranks(0.005) - ranks(-0.005) < 1)
    table.inferred_ranks = std::llround(ranks(0));
}

class Reader {
 public:
  void read(const Line& line) {
    const std::size_t mark = line.text.find('#');
    if (mark == std::string::npos) return read_row(line);
    const Words words = Line{{}, line.text.substr(mark + 1)}.words();
    if (words.empty()) return;
    if (const std::string name = after(words, "starting:"); !name.empty()) {
      start();
      table_.collective = boost::erase_last_copy(name.substr(name.rfind('/') + 1), "_perf");
    } else if (words[0] == "nThread") {
      start();
      ranks_.clear();
      devices_.clear();
      hosts_.clear();
    } else if (words[0] == "Rank" && !after(words, "device").empty()) {
      start();
      const bool is_new = ranks_.insert(words[1]).second;
      const Words device(std::ranges::find(words, "on"), words.end());
      table_.repeats_a_device |= is_new && !devices_.insert(device).second;
      hosts_.insert(after(words, "on"));
      table_.is_split |= number_in(after(words, "Group")) > 0.0;
      table_.gpu = boost::trim_copy(line.text.substr(line.text.rfind(']') + 1));
    } else if (std::ranges::count(words, "busbw") > 0 && words[0] == "size") {
      start();
      headings_ = words;
    }
  }

  std::vector<NcclTable> finish() && {
    start();
    return std::move(tables_);
  }

 private:
  /// Ends the table, if it has rows.
  void start() {
    if (table_.rows.empty()) return;
    if (!ranks_.empty()) table_.ranks = std::ssize(std::exchange(ranks_, {}));
    if (!hosts_.empty()) table_.hosts = std::ssize(std::exchange(hosts_, {}));
    devices_.clear();
    table_.has_cpu_times = is_headed("cputime");
    tables_.push_back(std::exchange(table_, {}));
    largest_ = 0;
  }

  bool is_headed(std::string_view column) const {
    return std::ranges::count(headings_, column) > 0;
  }

  /// A launcher may put words before the size and the count.
  void read_row(const Line& line) {
    Words words = line.words();
    const auto type_of = [](const std::string& word) {
      return std::ranges::find(type_bytes, word, &Choice<double>::name);
    };
    const auto type = std::ranges::find_if(
        words, [&](const std::string& word) { return type_of(word) != type_bytes.end(); });
    if (type == words.end() || type - words.begin() < 2) return;
    const double bytes = number_in(type[-2]).value_or(-1);
    const double count = number_in(type[-1]).value_or(-1);
    if (bytes < 0 || count < 0) return;

    // Each half is time, algbw, busbw and what newer builds add. A timestamp has two words.
    std::span<const std::string> rest(type + 1, words.end());
    if (rest.size() > 2 && std::ranges::count(rest.back(), ':') == 2)
      rest = rest.first(rest.size() - 2);
    const std::size_t check = is_headed("copybw") ? 4 : 3;
    const std::size_t half = check + (is_headed("i_min") || rest.size() >= 16 ? 5 : 1);
    const auto is_value = [](const std::string& word) {
      return word == "N/A" || number_in(word) >= 0.0;
    };
    const bool is_whole = rest.size() >= 2 * half && rest.size() <= 2 * half + 2 &&
                          std::ranges::all_of(rest.last(2 * half), is_value) &&
                          std::ranges::count(rest.last(2 * half).first(3), "N/A") == 0;
    if (!is_whole) {
      ++table_.broken_rows;
      return;
    }
    const auto fields = rest.last(2 * half);
    const auto value = [&](std::size_t i) { return number_in(fields[i]).value_or(0); };
    // Old logs give the largest error where new ones count wrong values.
    table_.rows.push_back(
        {line.place, bytes, value(0), value(1), value(2), is_headed("#wrong") ? value(check) : 0});
    if (bytes <= largest_ || count == 0) return;
    largest_ = bytes;
    Clues clues{bytes / count / type_of(*type)->value};
    for (const std::string& word : rest.first(rest.size() - 2 * half)) {
      clues.has_root |= number_in(word) >= 0.0;
      clues.reduces |= !number_in(word) && word != "none";
    }
    clues.shows_alltoall = fields[check] != "N/A" || is_headed("error");
    clues.is_alltoall =
        is_headed("error") ? is_headed("redop") && !clues.reduces : fields[half + check] == "N/A";
    infer(table_, table_.rows.back(), clues);
  }

  std::vector<NcclTable> tables_;
  NcclTable table_;
  Words headings_;
  std::set<std::string> ranks_;
  std::set<std::string> hosts_;
  std::set<Words> devices_;
  double largest_ = 0;
};

}  // namespace

std::vector<NcclTable> read_nccl_log(const TextFile& file) {
  Reader reader;
  // With NCCL_DEBUG, most lines are neither a heading nor a row.
  for (const Line& line : lines_of(file, {"#", "int", "char", "f8e", "half", "float", "double"}))
    reader.read(line);
  std::vector<NcclTable> tables = std::move(reader).finish();
  if (tables.empty()) {
    throw InputError({file.path},
                     "there is no whole row of nccl-tests: size, count and type, and then time, "
                     "algbw, busbw and errors, out of place and in place");
  }
  return tables;
}

}  // namespace tokenyard
