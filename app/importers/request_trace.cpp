#include "app/importers/request_trace.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "app/files/csv.h"
#include "app/files/json_lines.h"
#include "app/files/lines.h"
#include "core/require.h"

namespace tokenyard::app {
namespace {

/// The columns of one publisher, which also settle the unit of time.
struct TraceColumns {
  std::string_view input;
  std::string_view output;
  std::string_view time;
  double seconds;  ///< In one of its units. 0 for dates.
};

constexpr std::array<TraceColumns, 5> trace_columns = {{
    {"input_tokens", "output_tokens", "arrival_s", 1},
    {"input_tokens", "output_tokens", "arrival_ms", 1e-3},
    {"input_length", "output_length", "timestamp", 1e-3},   // Mooncake
    {"contexttokens", "generatedtokens", "timestamp", 0},   // Azure
    {"request_tokens", "response_tokens", "timestamp", 1},  // BurstGPT
}};

const TraceColumns& columns_in(const Node& headings) {
  for (const TraceColumns& columns : trace_columns) {
    if (headings.find(columns.input) != nullptr && headings.find(columns.output) != nullptr &&
        headings.find(columns.time) != nullptr)
      return columns;
  }
  throw InputError(headings.place,
                   "a trace needs arrival_s or arrival_ms, input_tokens and output_tokens; or "
                   "Mooncake's timestamp (in ms), input_length and output_length; or the columns "
                   "of Azure's traces or of BurstGPT");
}

class TraceReader {
 public:
  void add(const Node& cells) {
    if (columns_ == nullptr) columns_ = &columns_in(cells);
    const Row row(cells);
    const Field time = row[columns_->time];
    const auto date = [&] {
      return std::chrono::duration<double>(parse_date(time.text()).time_since_epoch()).count();
    };
    const sim::Request request{
        {columns_->seconds > 0 ? time.number(0, 1e15) * columns_->seconds
                               : at_place(time.place(), date)},
        static_cast<std::int32_t>(row[columns_->input].integer(0, sim::max_context)),
        static_cast<std::int32_t>(row[columns_->output].integer(0, sim::max_context))};
    if (std::ssize(requests_) == sim::max_requests)
      throw InputError(cells.place, fmt::format("the limit is {} requests", sim::max_requests));
    if (request.input_tokens > 0 && request.output_tokens > 0) {
      requests_.push_back(request);
    } else if (empty_++ == 0) {
      first_empty_ = cells.place;
    }
  }

  std::vector<sim::Request> finish(const std::string& path, Warnings& warnings) && {
    if (requests_.empty()) throw InputError({path}, "the trace has no request with tokens");
    if (empty_ > 0) {
      warnings.emplace_back(
          InputError(first_empty_, fmt::format("passing over {} without input or output, as "
                                               "failed ones are logged",
                                               counted(empty_, "request")))
              .what());
    }
    if (!std::ranges::is_sorted(requests_, std::less<>(), &sim::Request::arrival)) {
      std::ranges::sort(requests_, {}, [](const sim::Request& own) {
        return std::tuple(own.arrival.value, own.input_tokens, own.output_tokens);
      });
    }
    const Seconds first = requests_.front().arrival;
    for (sim::Request& request : requests_) request.arrival = request.arrival - first;
    return std::move(requests_);
  }

 private:
  const TraceColumns* columns_ = nullptr;
  std::vector<sim::Request> requests_;
  Index empty_ = 0;
  Location first_empty_;
};

}  // namespace

std::chrono::sys_time<std::chrono::microseconds> parse_date(const std::string& text) {
  using namespace std::chrono;
  static const RE2 pattern(
      R"((\d{4})[-/](\d\d)(?:[-/](\d\d)(?:[ Tt]([01]\d|2[0-3]):([0-5]\d):([0-6]\d(?:\.\d+)?)(?:[Zz]|([+-])(\d\d):?(\d\d))?)?)?)");
  std::array<std::string, 9> parts;
  auto& [y, m, d, hour, minute, second, sign, zone_hours, zone_minutes] = parts;
  const bool matches = RE2::FullMatch(text, pattern, &y, &m, &d, &hour, &minute, &second, &sign,
                                      &zone_hours, &zone_minutes);
  const auto number = [](const std::string& part) { return number_in(part).value_or(0); };
  const year_month_day date(year(static_cast<int>(number(y))),
                            month(static_cast<unsigned>(number(m))),
                            day(d.empty() ? 1 : static_cast<unsigned>(number(d))));
  require(matches && date.ok(), "{} is no date; write it as 2026-01-15, or 2026-01-15 18:15:46.68",
          quote(text));
  const double zone = (sign == "-" ? -60 : 60) * (60 * number(zone_hours) + number(zone_minutes));
  return sys_days(date) + round<std::chrono::microseconds>(duration<double>(
                              3600 * number(hour) + 60 * number(minute) + number(second) - zone));
}

std::vector<sim::Request> read_request_trace(const TextFile& file, Warnings& warnings) {
  TraceReader reader;
  if (is_json_object(file.text)) {
    for_each_json_line(file, [&](const Node& cells) { reader.add(cells); });
  } else {
    const auto* known = std::ranges::find_if(
        trace_columns, [&](const TraceColumns& own) { return has_heading(file.text, own.input); });
    CsvReader csv(file.text, file.path,
                  (known == trace_columns.end() ? trace_columns[0] : *known).input);
    const TraceColumns& columns = columns_in(csv.headings());
    while (Node* row = csv.next()) {
      if (csv.has_decimal_commas() && columns.seconds > 0)
        respell_decimal_comma(row->child(std::string(columns.time), row->place));
      reader.add(*row);
    }
  }
  return std::move(reader).finish(file.path, warnings);
}

}  // namespace tokenyard::app
