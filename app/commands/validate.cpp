#include <fmt/format.h>

#include "app/commands/measurement_options.h"
#include "app/commands/registry.h"
#include "app/files/output.h"
#include "app/reports/accuracy.h"
#include "app/reports/run_accuracy.h"
#include "app/reports/training_accuracy.h"

namespace tokenyard::app {
namespace {

void warn_of_limits(const std::vector<sim::Measurement>& rows) {
  constexpr Index max_shown = 5;
  Index count = 0;
  for (const sim::Measurement& row : rows) {
    if (row.local || row.part == sim::LayerPart::experts) continue;
    const std::vector<std::string> broken =
        row.table == sim::Measurement::Table::collectives
            ? library_of(row.collective).requirements(row.collective, row.scenario.cluster).broken()
            : requirements_of(sim::ExchangeCall(row.scenario)).broken();
    if (broken.empty() || ++count > max_shown) continue;
    std::cerr << fmt::format("warning: {}: {}\n", printable(row.id), broken.front());
  }
  if (count > max_shown)
    std::cerr << fmt::format("warning: {} more break a limit\n", count - max_shown);
}

void note_fitted(std::size_t rows) {
  if (rows == 0) return;
  std::cerr << fmt::format(
      "note: {} of the rows are from sources that the constants were fitted to, which "
      "flatters the errors; calibrate gives those on rows left out\n",
      rows);
}

template <class Run, class Outcome>
void report_runs(const std::vector<Run>& runs, const std::vector<Outcome>& outcomes,
                 const std::vector<std::optional<InputError>>& failures, bool as_csv) {
  std::vector<InputError> causes;
  for (const std::optional<InputError>& failure : failures) {
    if (failure) causes.push_back(*failure);
  }
  if (causes.size() == runs.size()) throw InputError(causes[0]);
  print_result(as_csv ? outcomes_csv(runs, outcomes) : validation_text(runs, outcomes));
  std::set<std::string> warnings;
  warn_of_skipped(causes, warnings);
  MeasurementOptions::print_warnings(warnings);
  const auto sound = std::ranges::find_if(runs, [](const Run& run) { return !run.fault; });
  if (!as_csv) note_fitted(rows_fitted_before(runs, *sound->topology().calibration));
}

void validate_runs(const std::vector<sim::MeasuredRun>& runs, bool as_csv) {
  std::vector<std::optional<InputError>> failures;
  const std::vector<sim::RunOutcome> outcomes = predict(runs, failures);
  report_runs(runs, outcomes, failures, as_csv);
}

void validate_runs(std::vector<sim::TrainingRun>& runs, bool as_csv) {
  std::vector<sim::TrainingOutcome> outcomes;
  std::vector<std::optional<InputError>> failures;
  for (const std::optional<sim::TimedRun>& timed : time_runs(runs)) {
    const Index row = std::ssize(outcomes);
    outcomes.push_back(timed ? outcome_of(row, *timed, *runs[row].topology().calibration)
                             : sim::TrainingOutcome{row});
    failures.push_back(runs[row].fault);
  }
  report_runs(runs, outcomes, failures, as_csv);
}

void validate_files(MeasurementOptions& request, bool as_csv) {
  const std::vector<sim::Measurement> rows = request.read();
  if (!request.training_runs.empty()) return validate_runs(request.training_runs, as_csv);
  if (rows.empty()) return validate_runs(request.runs, as_csv);
  const std::vector<sim::Prediction> predictions = predictions_for(rows);
  std::vector<sim::Outcome> outcomes;
  outcomes.reserve(rows.size());
  for (Index row = 0; row < std::ssize(rows); ++row) {
    outcomes.push_back({row, predictions[row].time(predictions[row].rates),
                        confidence_in(rows[row].features, *rows[row].topology().calibration)});
  }
  print_result(as_csv ? outcomes_csv(rows, outcomes, request.skipped)
                      : validation_text(rows, outcomes));
  warn_of_limits(rows);
  if (!as_csv) note_fitted(rows_fitted_before(rows, *rows[0].topology().calibration));
}

}  // namespace

Command validate_command(const Invocation& /*invocation*/) {
  const auto request = std::make_shared<MeasurementOptions>();
  const auto as_csv = std::make_shared<bool>();
  return {"validate", "Set measured times beside expected ones, and say if they are normal",
          request->arguments({format_option<bool>(*as_csv, {{"text", false}, {"csv", true}})}),
          [=] {
            validate_files(*request, *as_csv);
            return fine;
          }};
}

}  // namespace tokenyard::app
