// Traces of requests: Mooncake's JSONL; and CSV with its columns, Azure's, BurstGPT's or ours.
#pragma once

#include "app/files/source.h"
#include "sim/config/deployment.h"

namespace tokenyard::app {

constexpr Index max_trace_mebibytes = 512;

/// In order of arrival, from 0. Throws InputError.
std::vector<sim::Request> read_request_trace(const TextFile& file, Warnings& warnings);

/// "2026-01-15", perhaps with a time of day and an offset from UTC; or "2026-01". Throws
/// InputError.
std::chrono::sys_time<std::chrono::microseconds> parse_date(const std::string& text);

}  // namespace tokenyard::app
