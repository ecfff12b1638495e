// What `inspect` shows of each kind of file that other programs write.
#pragma once

#include "io/inputs/loads_file.h"
#include "io/report_parts.h"
#include "io/source.h"

namespace tokenyard {

Json facts_of_gpu_matrix(const TextFile& file);
Json facts_of_nccl_xml(const TextFile& file);
Json facts_of_slurm(const TextFile& file);
Json facts_of_nccl_log(const TextFile& file);
Json facts_of_deepep_log(const TextFile& file);
Json facts_of_loads(const LoadsFile& file);

}  // namespace tokenyard
