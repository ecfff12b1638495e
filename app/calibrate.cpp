#include "app/calibrate.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <ostream>

#include "core/require.h"
#include "io/accuracy_report.h"
#include "io/calibration_file.h"
#include "io/measurement_reader.h"
#include "io/output.h"
#include "io/source.h"
#include "io/topology_reader.h"
#include "sim/protocols/protocol.h"

namespace tokenyard {
namespace {

using Rows = std::vector<Measurement>;

Rows read_rows(const MeasurementsRequest& request, std::ostream& log) {
  std::optional<Topology> own;
  if (!request.topology.empty()) own = read_topology({{"--topology"}, "", request.topology});
  std::set<std::string> warnings;
  Rows rows = read_measurements(request.paths, own, warnings, request.settings);
  if (own) warnings.insert(own->assumptions.begin(), own->assumptions.end());
  for (const std::string& warning : warnings) log << "warning: " << warning << '\n';
  return rows;
}

void warn_of_limits(const Rows& rows, std::ostream& log) {
  constexpr Index most_shown = 5;
  Index count = 0;
  for (const Measurement& row : rows) {
    if (row.part == Part::experts) continue;
    const std::vector<std::string> broken =
        row.table == Measurement::Table::collectives
            ? library_of(row.collective).needs(row.collective, row.scenario.cluster).broken()
            : needs_of(row.scenario).broken();
    if (broken.empty() || ++count > most_shown) continue;
    log << fmt::format("warning: {}: {}\n", printable(row.id), broken.front());
  }
  if (count > most_shown)
    log << fmt::format("warning: {} more break a limit\n", count - most_shown);
}

std::size_t rows_fitted_before(const Rows& rows, const Calibration& calibration) {
  return std::ranges::count_if(
      rows, [&](const Measurement& row) { return calibration.sources.contains(row.source); });
}

template <class Counts>
auto commonest(const Counts& counts) {
  return std::ranges::max_element(counts, {}, &Counts::value_type::second)->first;
}

/// The speed that most rows on `base` give its NICs, if that is not its own.
std::optional<BytesPerSecond> nic_speed(const Rows& rows, const Topology& base) {
  std::map<BytesPerSecond, Index, std::less<>> counts;
  for (const Measurement& row : rows) {
    const Cluster& cluster = row.scenario.cluster;
    if (cluster.topology.name == base.name && cluster.topology.nic && cluster.needs_network() &&
        row.table != Measurement::Table::experts) {
      ++counts[cluster.topology.nic->bandwidth];
    }
  }
  if (counts.empty() || !base.nic || commonest(counts) == base.nic->bandwidth) return std::nullopt;
  return commonest(counts);
}

/// As the written file must name it.
Base base_for(const MeasurementsRequest& request, const Rows& rows, const std::string& output) {
  Named<Index> counts;
  for (const Measurement& row : rows) ++counts[row.scenario.cluster.topology.name];
  const std::string name = request.topology.empty() ? commonest(counts) : request.topology;
  Base base{name, nic_speed(rows, read_topology({{"tokenyard"}, "", name}))};
  if (!is_preset("topologies", name)) base.name = path_from(output, name);
  return base;
}

}  // namespace

void validate_files(const MeasurementsRequest& request, bool as_csv, std::ostream& log) {
  const Rows rows = read_rows(request, log);
  const std::vector<Prediction> predictions = predictions_for(rows);
  std::vector<Outcome> outcomes;
  outcomes.reserve(rows.size());
  for (Index row = 0; row < std::ssize(rows); ++row) {
    outcomes.push_back(
        {row, predictions[row].time(predictions[row].speeds),
         trust_in(rows[row].circumstances, *rows[row].scenario.cluster.topology.calibration)});
  }
  print_result((as_csv ? outcomes_csv : validation_text)(rows, outcomes));
  warn_of_limits(rows, log);
  const std::size_t seen = rows_fitted_before(rows, *rows[0].scenario.cluster.topology.calibration);
  if (seen > 0 && !as_csv) {
    log << fmt::format(
        "note: {} of the rows are from sources that the constants were fitted to, which "
        "flatters the errors; calibrate gives those on rows left out\n",
        seen);
  }
}

void calibrate_files(const MeasurementsRequest& request, const std::string& output,
                     const std::string& left_out, std::ostream& log) {
  Rows rows = read_rows(request, log);
  std::vector<std::string> inputs = request.paths;
  inputs.push_back(request.topology);
  for (const Measurement& row : rows) {
    if (row.scenario.cluster.topology.name != inputs.back())
      inputs.push_back(row.scenario.cluster.topology.name);
  }
  check_outputs({output, left_out}, inputs);
  for (const Measurement& row : rows) {
    require(!row.is_one_reading,
            "{}: the log leaves the rank count open; give it, as in --set ranks=16",
            printable(row.id));
  }
  const std::size_t untimed = std::erase_if(rows, [](const Measurement& row) { return !row.time; });
  require(!rows.empty(), "{}: no row has a time_us", printable(request.paths[0]));
  if (untimed > 0)
    log << fmt::format("warning: passing over {} without a time\n",
                       counted(static_cast<Index>(untimed), "row"));
  const Base base = base_for(request, rows, output);
  // Fair sharing would be solved again for every trial of every constant.
  for (Measurement& row : rows) row.scenario.solver = Solver::bound;

  // Rows that have shaped the start cannot be left out of it. If they are all that has, start anew.
  const Calibration& earlier = *rows[0].scenario.cluster.topology.calibration;
  const bool is_afresh = std::ranges::all_of(earlier.sources, [&](const std::string& source) {
    return std::ranges::count(rows, source, &Measurement::source) > 0;
  });
  if (const std::size_t seen = rows_fitted_before(rows, earlier); seen > 0 && !is_afresh) {
    log << fmt::format(
        "warning: {} of the rows are from sources that the starting constants were "
        "fitted to, which flatters the cross-validated error\n",
        seen);
  }
  const std::vector<Prediction> predictions = predictions_for(rows);
  const CalibrationResult result = calibrate(
      {rows, predictions, is_afresh ? default_calibration() : earlier, is_afresh},
      [&](Index done, Index all) {
        if (isatty(STDERR_FILENO) == 1)
          log << fmt::format("fit {} of {}{}", done, all, done == all ? '\n' : '\r') << std::flush;
      });

  const std::string topology = calibrated_topology_text(base, result.calibration);
  const std::string report = calibration_text(rows, result);
  if (!output.empty()) write_file(output, {topology});
  if (!left_out.empty()) write_file(left_out, {outcomes_csv(rows, result.left_out)});
  print_result(output.empty() ? topology : report);
  if (output.empty()) log << report;
  if (!result.outliers.empty()) {
    log << fmt::format(
        "warning: {} of {} stayed off by more than 2 times and had no say in the fit, {} first; "
        "check the units, and the cluster's health\n",
        result.outliers.size(), counted(std::ssize(rows), "row"),
        printable(rows[result.outliers[0]].id));
  }
}

}  // namespace tokenyard
