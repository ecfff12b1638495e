// An answer in all its forms, for either front end.
#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>

#include "io/report_parts.h"

namespace tokenyard {

struct Report {
  Json json = {};  ///< Null on a process that is not to print.
  std::string text = {};
  std::vector<std::string> warnings = {};
  std::string failure = {};  ///< Empty, unless the answer is no.
  // Made when they are asked for. Unset if there is no such form.
  std::function<std::string()> csv = {};
  std::function<std::string()> html = {};
  std::function<std::string()> trace = {};
};

struct Delivery {
  enum class Format : std::uint8_t { text, json, csv };

  Format format = Format::text;
  std::string html = {};   ///< A file to write, or empty.
  std::string trace = {};  ///< Likewise.
};

/// Checks the outputs, which must not replace `input`, before it makes the report. Prints that,
/// puts its warnings on `log`, and returns whether it is without failure.
bool deliver(const std::function<Report()>& make, const Delivery& delivery,
             const std::string& input, std::ostream& log);

}  // namespace tokenyard
