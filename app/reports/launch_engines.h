// What starts one worker of a pool, in each engine's words.
#pragma once

#include "app/reports/launch.h"

namespace tokenyard::app::launching {

/// The pool's script, and the files that it reads.
LaunchFiles pool_files(const sim::ServingResult& result, std::size_t pool);

/// The port for sending KV caches lies so far above a worker's own.
inline constexpr int kv_port_offset = 1000;

}  // namespace tokenyard::app::launching
