#include "app/report.h"

#include <ostream>

#include "io/output.h"

namespace tokenyard {

bool deliver(const std::function<Report()>& make, const Delivery& delivery,
             const std::string& input, std::ostream& log) {
  using enum Delivery::Format;
  check_outputs({delivery.html, delivery.trace}, {input});
  const Report report = make();
  if (report.json.is_null()) return true;
  if (!delivery.html.empty()) write_file(delivery.html, {report.html()});
  if (!delivery.trace.empty()) write_file(delivery.trace, {report.trace()});
  print_result(delivery.format == text   ? report.text
               : delivery.format == json ? result_text(report.json)
                                         : report.csv());
  for (const std::string& warning : report.warnings) log << "warning: " << warning << '\n';
  if (!report.failure.empty()) log << report.failure << '\n';
  return report.failure.empty();
}

}  // namespace tokenyard
