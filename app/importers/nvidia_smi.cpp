// `nvidia-smi topo -m`. Headings hold spaces and later cells may be empty, so only the columns of
// GPUs and NICs are read: they come first, and each has one word.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "app/importers/registry.h"

namespace tokenyard::app::nvidia_smi {
namespace {

using Words = std::vector<std::string>;

Words words_from(const Line& line, const std::string& first) {
  Words words = line.words();
  for (std::string& word : words) boost::to_upper(word);
  words.erase(words.begin(), std::ranges::find(words, first));
  return words;
}

bool is_gpu(const std::string& word) {
  return word.starts_with("GPU") && number_in(word.substr(3));
}

/// The number of NVLinks that a cell stands for.
Index links_in(const std::string& cell, const Line& line, const std::string& column) {
  constexpr std::array others = {"X", "SYS", "SOC", "NODE", "PHB", "PXB", "PIX", "C2C"};
  if (std::ranges::count(others, cell) > 0) return 0;
  const std::optional<double> count = number_in(cell.starts_with("NV") ? cell.substr(2) : "");
  if (!count || *count < 1 || *count > 256) {
    throw InputError(line.place,
                     fmt::format("under {} is {}, and not X, NV#, PIX, PXB, PHB, NODE or SYS",
                                 printable(column), quote(cell)));
  }
  return static_cast<Index>(*count);
}

NodeHardware read_nvidia_smi(const TextFile& file) {
  const std::vector<Line> lines = lines_of(file, {"gpu"});
  const auto is_first_row = [](const Line& line) {
    const Words words = words_from(line, "GPU0");
    return words.size() > 1 && words[1] == "X";
  };
  const auto first = std::ranges::find_if(lines, is_first_row);
  if (first == lines.end() || first == lines.begin() || words_from(first[-1], "GPU0").empty()) {
    throw InputError({file.path},
                     "there is no row of headings from GPU0 on, above a row that starts GPU0 X");
  }
  Words columns = words_from(first[-1], "GPU0");
  columns.erase(std::ranges::find(columns, "CPU"), columns.end());
  const Index gpus = std::ranges::find_if_not(columns, is_gpu) - columns.begin();
  if (gpus > sim::max_gpus_per_node) {
    throw InputError(first[-1].place, fmt::format("the limit is {} GPUs", sim::max_gpus_per_node));
  }
  NodeHardware machine{.gpus = gpus, .nics = std::ssize(columns) - gpus, .is_matrix = true};
  std::set<Index> near_nics;
  for (Index gpu = 0; gpu < gpus; ++gpu) {
    const Line& line = first[std::min(gpu, lines.end() - first - 1)];
    const Words cells = words_from(line, columns[gpu]);
    if (cells.size() <= columns.size() || cells[gpu + 1] != "X") {
      throw InputError(
          line.place,
          fmt::format(
              "expected the row of {}, with {} cells and X under itself; is it cut off or wrapped?",
              columns[gpu], columns.size()));
    }
    std::vector<Index>& links = machine.nvlinks.emplace_back();
    bool has_near_nic = false;
    for (Index column = 0; column < std::ssize(columns); ++column) {
      const std::string& cell = cells[column + 1];
      const Index count = links_in(cell, line, columns[column]);
      if (column < gpus) links.push_back(count);
      if (column < gpu && count != machine.nvlinks[column][gpu]) {
        throw InputError(line.place, fmt::format("under {} is {}, unlike in the row of {}",
                                                 columns[column], cell, columns[column]));
      }
      if (column < gpus || (cell != "PIX" && cell != "PXB")) continue;
      near_nics.insert(column);
      has_near_nic = true;
    }
    machine.gpus_with_near_nic += has_near_nic ? 1 : 0;
  }
  if (const auto next = std::find_if(first + 1, lines.end(), is_first_row); next != lines.end()) {
    throw InputError(next->place, "a second matrix starts here; keep that of one node");
  }
  machine.near_nics = std::ssize(near_nics);
  return machine;
}

Json describe(const TextFile& file) {
  const NodeHardware machine = read_nvidia_smi(file);
  Index linked = 0;
  Index most = 0;
  for (const std::vector<Index>& row : machine.nvlinks) {
    linked += std::ssize(row) - std::ranges::count(row, 0);
    most = std::max(most, std::ranges::max(row));
  }
  return {
      {"kind", "topo"},
      {"gpus", machine.gpus},
      {"nics", machine.nics},
      {"nvlink_pairs", linked / 2},
      {"max_nv", most},
      {"nvlink_islands", machine.islands().size()},
      {"gpus_with_near_nic", machine.gpus_with_near_nic},
      {"not_said", Warnings{"which GPU it is", "any speed", "whether NVLinks go through a switch",
                            "the network between nodes"}}};
}

}  // namespace

Importer importer() {
  return {.title = "nvidia-smi topo -m",
          .signs = "a matrix with rows and columns from GPU0 on",
          .sniff = [](const Sniffer& own) { return own.says({"gpu0 ", "gpu0\t"}); },
          .describe = describe,
          .cluster = [](const TextFile& file) { return ClusterFile{read_nvidia_smi(file)}; }};
}

}  // namespace tokenyard::app::nvidia_smi
