#pragma once

#include "backends/backend.h"
#include "core/capture.h"
#include "oracle/cases.h"

namespace tokenyard {

/// Makes one call on all ranks, which fills in the outputs of `own`. Returns the capture of the
/// call, whose ranks are there on rank 0 alone.
Capture record(Backend& backend, Group& group, const Step& step, const Params& params,
               RankCall& own);

}  // namespace tokenyard
