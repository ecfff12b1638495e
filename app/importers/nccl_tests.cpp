// What NVIDIA/nccl-tests prints, from its layouts of 2019 to those of 2026.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "app/importers/registry.h"
#include "sim/ops/collectives/collective.h"

namespace tokenyard::app::nccl_tests {
namespace {

struct NcclTable {
  /// Its out-of-place half.
  struct Row {
    Location place;
    double bytes = 0;
    double time_us = 0;  ///< On the CPU, if `has_cpu_times`.
    double algbw = 0;
    double busbw = 0;
    double wrong = 0;
  };

  std::string collective;  ///< As the log names it, without "_perf". May be empty.
  std::string gpu;         ///< Likewise.
  std::optional<Index> ranks;
  std::optional<Index> hosts;
  /// What the columns of its largest row show. Empty and unset if they leave it open.
  std::string inferred_collective;
  std::optional<Index> inferred_ranks;
  bool is_split = false;          ///< Its ranks form several communicators.
  bool repeats_a_device = false;  ///< So hosts share a name, as containers may.
  bool has_cpu_times = false;
  std::vector<Row> rows;
  Index broken_rows = 0;  ///< Cut off, or with another line's text in them.
};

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
struct RowHints {
  double parts = 1;  ///< Its size over its count of values: 1, or the ranks.
  bool reduces = false;
  bool has_root = false;
  /// All-to-all cannot be checked in place; in old logs it heads a column that it leaves blank.
  bool shows_alltoall = false;
  bool is_alltoall = false;
};

void infer(NcclTable& table, const NcclTable::Row& row, const RowHints& evidence) {
  table.inferred_collective.clear();
  table.inferred_ranks.reset();
  if (evidence.has_root) return;
  if (evidence.parts > 1.5 && evidence.parts < 1e9) {
    table.inferred_ranks = std::llround(evidence.parts);
    if (evidence.reduces) table.inferred_collective = "reduce_scatter";
    if (!evidence.reduces && evidence.shows_alltoall)
      table.inferred_collective = evidence.is_alltoall ? "alltoall" : "all_gather";
    return;
  }
  // An allreduce has busbw = algbw x 2 (n - 1) / n, and both have two decimals.
  const auto ranks = [&](double error) {
    return 1 / (1 - (row.busbw + error) / (row.algbw - error) / 2);
  };
  if (!evidence.reduces || row.algbw < 1 ||
      (ranks(0) < 2.5 && ranks(0) > 0 && (!evidence.shows_alltoall || evidence.is_alltoall)))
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
    RowHints evidence{bytes / count / type_of(*type)->value};
    for (const std::string& word : rest.first(rest.size() - 2 * half)) {
      evidence.has_root |= number_in(word) >= 0.0;
      evidence.reduces |= !number_in(word) && word != "none";
    }
    evidence.shows_alltoall = fields[check] != "N/A" || is_headed("error");
    evidence.is_alltoall = is_headed("error") ? is_headed("redop") && !evidence.reduces
                                              : fields[half + check] == "N/A";
    infer(table_, table_.rows.back(), evidence);
  }

  std::vector<NcclTable> tables_;
  NcclTable table_;
  Words headings_;
  std::set<std::string> ranks_;
  std::set<std::string> hosts_;
  std::set<Words> devices_;
  double largest_ = 0;
};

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

void warn(const NcclTable& table, const LogContext& context, const std::string& words) {
  context.warnings.insert(InputError(table.rows[0].place, words).what());
}

/// As a table of times names it. Empty if the log does not show it.
std::string collective_of(const NcclTable& table) {
  const std::string& named =
      table.collective.empty() ? table.inferred_collective : table.collective;
  return named == "alltoall" ? "all_to_all" : named;
}

/// The preset that the table runs on. Empty if the user gives the topology.
std::string system_of(const NcclTable& table, const LogContext& context) {
  std::string preset = preset_for_gpu(table.gpu);
  if (context.own) {
    const std::string& own = context.own->gpu.name;
    const bool agrees =
        is_preset("topologies", own) ? preset == own : boost::icontains(table.gpu, own);
    if (!agrees && !table.gpu.empty())
      context.warnings.insert(fmt::format("the log is of {}, and the topology's GPU is {}",
                                          quote(table.gpu), quote(own)));
    return "";
  }
  if (context.settings.find("system") != nullptr) return "";
  if (preset.empty()) {
    throw InputError(
        table.rows[0].place,
        table.gpu.empty()
            ? "the log does not name the GPU; give the cluster, as in --topology h100"
            : fmt::format(
                  "no preset has the GPU {}; describe the cluster, and give it as --topology",
                  quote(table.gpu)));
  }
  context.warnings.insert(fmt::format("{} is taken to be the preset {}; --topology gives your own",
                                      quote(table.gpu), preset));
  return preset;
}

/// The columns that all rows of the table share.
Node shared_cells(const NcclTable& table, const std::string& collective,
                  const LogContext& context) {
  const Location& place = table.rows[0].place;
  Node cells{place};
  const auto set = [&](const std::string& column, const std::string& value) {
    if (!value.empty()) cells.child(column, place).text = value;
  };
  set("library", "nccl");
  set("collective", collective);
  const std::optional<Index> ranks = std::max(table.ranks, table.inferred_ranks);
  if (context.settings.find("ranks") == nullptr) {
    if (!ranks)
      throw InputError(place, "the log does not show ranks; give it, as in --set ranks=16");
    set("ranks", fmt::to_string(*ranks));
    if (table.hosts && table.ranks == ranks && !table.repeats_a_device)
      set("nodes", fmt::to_string(*table.hosts));
  }
  set("system", system_of(table, context));
  if (table.broken_rows > 0)
    warn(table, context,
         fmt::format("passing over {} of this table, cut off or mixed with other text",
                     counted(table.broken_rows, "row")));
  if (std::ranges::any_of(table.rows, [](const NcclTable::Row& row) { return row.wrong > 0; }))
    warn(table, context, "this table counts wrong values, which matters more than any time");
  return cells;
}

/// What the table is judged as. Empty if it is passed over.
std::string judged_as(const NcclTable& table, const std::vector<NcclTable>& all,
                      const LogContext& context) {
  std::string collective = collective_of(table);
  if (table.is_split) {
    warn(table, context, "passing over a table of split communicators, which is not simulated");
    return "";
  }
  if (const Node* given = context.settings.find("collective");
      given != nullptr && (collective.empty() || all.size() == 1))
    return given->text.value_or("");
  if (std::ranges::count(sim::collective_kinds, collective) > 0) return collective;
  constexpr std::string_view way_out =
      "if it is all_reduce, all_gather, reduce_scatter or all_to_all, say so with --set "
      "collective=NAME";
  if (collective.empty() && all.size() == 1)
    throw InputError(table.rows[0].place,
                     fmt::format("the log does not show its collective; {}", way_out));
  warn(table, context,
       collective.empty()
           ? fmt::format("passing over a table that does not show its collective; {}", way_out)
           : fmt::format("passing over {}, which is not simulated", printable(collective)));
  return "";
}

std::vector<LogRow> rows_of_nccl_log(const TextFile& file, const LogContext& context) {
  std::vector<LogRow> rows;
  const std::vector<NcclTable> tables = read_nccl_log(file);
  for (const NcclTable& table : tables) {
    const std::string collective = judged_as(table, tables, context);
    if (collective.empty()) continue;
    const Node shared = shared_cells(table, collective, context);
    for (const NcclTable::Row& row : table.rows) {
      // Beside a time on the CPU, the rate is still that of the whole call.
      const double time_us = table.has_cpu_times ? row.bytes / row.algbw / 1e3 : row.time_us;
      if (row.bytes == 0 || (table.has_cpu_times && row.algbw < 1)) continue;
      Node& cells =
          rows.emplace_back(LogRow{shared, fmt::format("{}:{}", file.path, shared.place.line)})
              .cells;
      cells.place = row.place;
      cells.child("bytes", row.place).text = fmt::format("{:.0f}", row.bytes);
      cells.child("time_us", row.place).text = fmt::to_string(time_us);
    }
  }
  return rows;
}

Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json describe(const TextFile& file) {
  Json tables = Json::array();
  for (const NcclTable& table : read_nccl_log(file)) {
    const NcclTable::Row& last = table.rows.back();
    tables.push_back(
        {{"table", tables.size()},
         {"collective", unless_empty(table.collective)},
         {"ranks", table.ranks},
         {"hosts", table.hosts},
         {"rows", table.rows.size()},
         {"last_bytes", whole_if_it_is(last.bytes)},
         {"last_time_us", last.time_us},
         {"last_busbw", last.busbw},
         {"peak_busbw", std::ranges::max(table.rows, {}, &NcclTable::Row::busbw).busbw},
         {"gpu", unless_empty(table.gpu)},
         {"inferred_collective",
          table.collective.empty() ? unless_empty(table.inferred_collective) : Json()},
         {"inferred_ranks", table.ranks ? std::nullopt : table.inferred_ranks},
         {"broken_rows", table.broken_rows}});
  }
  return {{"kind", "nccl-tests"},
          {"tables", tables},
          {"not_said", Warnings{"the links and the network", "the algorithm that NCCL chose"}}};
}

}  // namespace

Importer importer() {
  const auto sniff = [](const Sniffer& own) {
    return (own.has("algbw") && own.has("busbw") && !own.is_json && !own.is_table()) ||
           own.says({" float ", " double ", " half ", " bfloat16 "});
  };
  return {.title = "an nccl-tests log",
          .signs = "a table with algbw and busbw",
          .sniff = sniff,
          .describe = describe,
          .times = rows_of_nccl_log};
}

}  // namespace tokenyard::app::nccl_tests
