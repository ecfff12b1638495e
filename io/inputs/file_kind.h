// What a file is, by what it holds. Names say little: logs and pastes are called anything.
#pragma once

#include <cstdint>

#include "core/index.h"
#include "io/inputs/lines.h"

namespace tokenyard {

constexpr Index max_input_mebibytes = 128;

enum class FileKind : std::uint8_t {
  loads,
  tuned_config,
  nccl_xml,
  slurm,
  nccl_log,
  deepep_log,
  gpu_matrix,
  measurements,
  other
};

FileKind kind_of(const TextFile& file);

constexpr bool describes_a_cluster(FileKind kind) {
  return kind == FileKind::gpu_matrix || kind == FileKind::nccl_xml || kind == FileKind::slurm;
}

/// Throws InputError, with the signs that each kind is known by.
[[noreturn]] void refuse_unknown(const TextFile& file);

}  // namespace tokenyard
