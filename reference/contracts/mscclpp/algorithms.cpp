// Launch sizes, errors and scratch memory, from src/ext/collectives/. These are the CUDA build's.
#include <algorithm>
#include <array>

#include "reference/contracts/mscclpp/mscclpp.h"

namespace tokenyard::reference::mscclpp {
namespace {

constexpr Index scratch_bytes = 1 << 27;

void default_to(Launch& launch, Index blocks, Index threads) {
  if (launch.blocks != 0 && launch.threads != 0) return;
  launch.blocks = blocks;
  launch.threads = threads;
}

Requirements with(const Launch& launch, std::vector<Constraint> constraints, Index scratch) {
  return {"MSCCL++'s " + launch.algorithm, std::move(constraints), {{"scratch", scratch}}};
}

Constraint max_blocks(const Launch& launch, Index most) {
  return at_most("nblocks", launch.blocks, most);
}

Constraint switch_can_add(const Launch& launch) {
  return one_of("the type", launch.dtype,
                {DType::f16, DType::bf16, DType::f32, DType::i32, DType::u32, DType::e4m3fn});
}

Requirements packet(Launch& launch) {
  const Index peers = launch.ranks - 1;
  const bool small = launch.bytes < 32768;
  default_to(launch, (small ? 4 : 8) * peers, small || launch.bytes > 153'600 ? 1024 : 512);
  Requirements requirements =
      with(launch, {at_least("nblocks", launch.blocks, peers), max_blocks(launch, 112)},
           12 * launch.bytes);
  launch.blocks -= launch.blocks % std::max<Index>(peers, 1);
  return requirements;
}

Requirements allpair_packet(Launch& launch) {
  const Index peers = launch.ranks - 1;
  const bool tiny = launch.bytes < 4 * launch.ranks;
  default_to(launch, tiny ? peers : 4 * peers, tiny ? 32 * peers : 512);
  return with(launch,
              {max_blocks(launch, 64), multiple("nthreads", launch.threads, 32),
               at_least("nthreads", launch.threads, 32 * peers)},
              4 * launch.ranks * launch.bytes);
}

Requirements nvls_packet(Launch& launch) {
  const bool small = launch.bytes <= 8192;
  default_to(launch, small ? 4 : 8, small ? 512 : 1024);
  return with(launch, {max_blocks(launch, 16)}, 4 * launch.ranks * launch.bytes);
}

Requirements fullmesh(Launch& launch) {
  default_to(launch, 35, 512);
  return with(launch, {max_blocks(launch, 64)}, launch.ranks * launch.blocks * 262'144);
}

Requirements rsag(Launch& launch) {
  default_to(launch, 64, 1024);
  return with(launch,
              {max_blocks(launch, 64), at_most("the message's bytes", launch.bytes, scratch_bytes)},
              launch.bytes);
}

Requirements rsag_zero_copy(Launch& launch) {
  default_to(launch, launch.bytes >= 1 << 26 ? 128 : 64, 1024);
  // Idle blocks skip the device-wide sync, and the others then wait for ever.
  const Index slice = round_up(divide_up(launch.bytes, launch.ranks), 16);
  return with(launch,
              {max_blocks(launch, 128), one_of("the rank count", launch.ranks, {4, 8, 16}),
               at_least("the bytes of a rank's slice", slice, 16 * launch.blocks)},
              0);
}

Requirements rsag_pipeline(Launch& launch) {
  default_to(launch, 128, 1024);
  const Constraint enough = at_least("nblocks", launch.blocks, 4);
  launch.blocks = std::min<Index>(launch.blocks / 4 * 4, 128);
  return with(launch, {enough}, 2 * launch.ranks * 32 * launch.blocks * launch.threads);
}

Requirements nvls_zero_copy(Launch& launch) {
  default_to(launch, std::min<Index>(launch.ranks, 32), 1024);
  return with(launch, {max_blocks(launch, 32), switch_can_add(launch)}, 0);
}

template <Index BlocksPerRank>
Requirements nvls_pipeline(Launch& launch) {
  default_to(launch, BlocksPerRank * launch.ranks, 1024);
  return with(launch, {switch_can_add(launch)}, scratch_bytes);
}

Requirements gather_fullmesh(Launch& launch) {
  default_to(launch, 56, 1024);
  return with(launch, {max_blocks(launch, 56), multiple("nthreads", launch.threads, 32)},
              64 * launch.ranks * launch.blocks * launch.threads);
}

Requirements gather_fullmesh2(Launch& launch) {
  const Index large = launch.bytes >= 1 << 23 ? 35 : 28;
  default_to(launch, launch.bytes <= 16384 ? 7 : launch.bytes <= 131'072 ? 14 : large, 1024);
  return with(launch,
              {max_blocks(launch, 35),
               at_least("the warps", launch.blocks * launch.threads / 32, launch.ranks - 1)},
              0);
}

}  // namespace

std::span<const Algorithm> algorithms() {
  using enum Algorithm::Start;
  static constexpr std::array<Algorithm, 12> table = {{
      {"default_allreduce_packet", even_slices, false, 8, true, packet},
      {"default_allreduce_allpair_packet", each_rank, false, 4, false, allpair_packet},
      {"default_allreduce_nvls_packet", each_rank, false, 4, true, nvls_packet},
      {"default_allreduce_fullmesh", even_slices, false, 16, true, fullmesh},
      {"default_allreduce_rsag", aligned_slices, true, 1, false, rsag},
      {"default_allreduce_rsag_zero_copy", aligned_slices, true, 1, false, rsag_zero_copy},
      {"default_allreduce_rsag_pipeline", pipeline, true, 1, false, rsag_pipeline},
      {"default_allreduce_nvls_zero_copy", in_switch, false, 16, true, nvls_zero_copy},
      {"default_allreduce_nvls_warp_pipeline", in_switch, false, 16, true, nvls_pipeline<4>,
       [](const Launch& launch) { return launch.blocks; }},
      {"default_allreduce_nvls_block_pipeline", in_switch, false, 16, true, nvls_pipeline<5>,
       [](const Launch& launch) { return 2 * launch.ranks; }},
      {"default_allgather_fullmesh", none, false, 16, false, gather_fullmesh},
      {"default_allgather_fullmesh2", none, false, 4, false, gather_fullmesh2},
  }};
  return table;
}

Requirements requirements(Launch launch) {
  const Algorithm algorithm = find_named(algorithms(), launch.algorithm, "algorithm");
  Requirements all = algorithm.prepare(launch);
  if (algorithm.copying_blocks != nullptr) {
    const Index blocks = algorithm.copying_blocks(launch);
    const Index slice = launch.bytes / launch.ranks;
    all.add({at_least("the bytes of a rank's slice that are left for its last block",
                      slice - (blocks - 1) * round_up(divide_up(slice, blocks), 16), 1)});
  }
  return all.add({at_least("the rank count", launch.ranks, 2),
                  at_most("the rank count", launch.ranks, 72),
                  at_most("nthreads", launch.threads, 1024),
                  multiple("the message's bytes", launch.bytes,
                           algorithm.granule * (algorithm.per_rank ? launch.ranks : 1)),
                  at_most("the scratch bytes", all.bytes(), scratch_bytes)});
}

}  // namespace tokenyard::reference::mscclpp
