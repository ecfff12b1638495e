#include <tokenyard/tokenyard.h>

#include <ostream>

#include "app/commands/report.h"

namespace tokenyard {
namespace {

v1::Result result_of(const std::function<app::Report()>& make) {
  try {
    const app::Report report = make();
    return {report.failure.empty(), report.text, report.json, report.warnings};
  } catch (const InputError& error) {
    throw std::invalid_argument(error.what());
  }
}

}  // namespace

inline namespace v1 {

Result simulate(const std::string& scenario, const std::vector<std::string>& settings) {
  return result_of([&] { return app::simulation_report(scenario, settings); });
}

Result plan(const std::string& scenario, const std::vector<std::string>& settings) {
  std::ostream silent(nullptr);
  return result_of([&] { return app::plan_report(scenario, settings, silent, false); });
}

Result check(const std::vector<std::string>& captures) {
  return result_of([&] { return app::check_report(captures); });
}

}  // namespace v1
}  // namespace tokenyard
