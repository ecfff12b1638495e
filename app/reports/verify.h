#pragma once

#include <string>

#include "oracle/diagnose.h"
#include "oracle/report.h"
#include "oracle/test_case.h"

namespace tokenyard::app {

/// Indented lines.
std::string failure_text(const oracle::Failure& failure);

/// `files` is what the report calls the capture. `found` is of a wrong one.
std::string check_text(const std::string& files, const Capture& capture,
                       const oracle::Verdict& verdict, const oracle::Diagnosis& found);
std::string verify_text(const oracle::VerifyReport& report);
std::string verify_junit(const oracle::VerifyReport& report);

std::string verify_json(const oracle::VerifyReport& report);

/// A journal is a line for the report without its cases, and then lines for those. A later line for
/// one place replaces an earlier one.
std::string journal_line(const oracle::VerifyReport& report);
std::string journal_line(Index place, const oracle::CaseResult& result);
/// A line that was cut off is left out.
oracle::VerifyReport read_journal(const std::string& journal);

std::string case_text(const oracle::TestCase& test_case);
/// Throws InputError.
oracle::TestCase parse_case(const std::string& text);

}  // namespace tokenyard::app
