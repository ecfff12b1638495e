// The expected sizes are those that upstream's formulas give, worked out apart from this code.
#include "reference/contracts/deepep/deepep.h"
#include "reference/contracts/mscclpp/mscclpp.h"
#include "tests/support/support.h"

namespace tokenyard::test::requirements_test {
namespace {

/// DeepSeek-V3 on nodes of 8.
ExchangeShape deepseek(Index ranks, Index tokens) {
  return {.ranks = ranks,
          .ranks_per_domain = 8,
          .experts = 256,
          .top_k = 8,
          .hidden = 7168,
          .intermediate = 2048,
          .tokens_per_rank = tokens};
}

Requirements requirements(std::string_view mode, const ExchangeShape& shape) {
  return find_named(modes(), mode, "mode").requirements(shape);
}

Index bytes(std::string_view mode, const ExchangeShape& shape, std::string_view buffer) {
  return find_named(requirements(mode, shape).buffers, buffer, "buffer").bytes;
}

TEST_CASE("NCCL EP's buffers") {
  CHECK(bytes("nccl-ep.flat", {.ranks = 4, .hidden = 64, .tokens_per_rank = 16}, "nvlink") ==
        26624);
  CHECK(bytes("nccl-ep.flat", deepseek(8, 4096), "nvlink") == 1476395008);
  CHECK(bytes("nccl-ep.flat", deepseek(8, 4096), "rdma") == 0);
  CHECK(bytes("nccl-ep.flat", deepseek(32, 4096), "nvlink") == 5704253440);
  CHECK(bytes("nccl-ep.flat", deepseek(32, 4096), "rdma") == 780156928);
  CHECK(bytes("nccl-ep.flat", deepseek(32, 100), "rdma") == 21516288);
  CHECK(bytes("nccl-ep.expert_major", deepseek(32, 4096), "nvlink") == 19327352832);
  CHECK(bytes("nccl-ep.ll_expert_major", deepseek(32, 128), "rdma") == 984025088);
  CHECK(bytes("nccl-ep.ll_rank_major", deepseek(32, 128), "rdma") == 149096448);
}

TEST_CASE("NCCL EP's low-latency limits follow the warps of a block") {
  const auto runs = [](Index experts, Index top_k, Index hidden) {
    const ExchangeShape shape{.ranks = 8, .experts = experts, .top_k = top_k, .hidden = hidden};
    return requirements("nccl-ep.ll_expert_major", shape).broken().empty();
  };
  // On 132 SMs, 512 experts make 4 groups of 8 warps, and 384 make 3 of 10.
  CHECK(runs(512, 31, 3072));
  CHECK(!runs(512, 32, 3072));
  CHECK(runs(384, 29, 512));
  CHECK(!runs(384, 30, 512));
  CHECK(!runs(8, 9, 512));
  CHECK(!runs(512, 10, 2880));
  CHECK(runs(512, 10, 15872));
  CHECK(!runs(512, 10, 16384));
}

TEST_CASE("NCCL EP's high-throughput mode takes long batches and FP8, and 256 experts a rank") {
  ExchangeShape shape = deepseek(16, 16384);
  shape.dispatch_dtype = DType::e4m3fn;
  shape.experts = Index{16} * 256;
  CHECK(requirements("nccl-ep.expert_major", shape).broken() == Words{});
  shape.experts += 16;
  CHECK(requirements("nccl-ep.flat", shape).broken() == Words{});
  CHECK(text(requirements("nccl-ep.expert_major", shape).broken().at(0)) == has("at most 256"));
  CHECK(requirements(
            "nccl-ep.flat",
            {.ranks = 4, .ranks_per_domain = 2, .experts = 8, .hidden = 8, .tokens_per_rank = 2})
            .broken() == Words{});
}

TEST_CASE("DeepEP's buffers") {
  CHECK(requirements("deepep.normal", deepseek(8, 4096)).bytes() == 335709824);
  CHECK(requirements("deepep.normal", deepseek(16, 4096)).bytes() == Index{377673984} + 91887744);
  CHECK(requirements("deepep.normal", deepseek(64, 4096)).bytes() == Index{377677824} + 336047360);
  CHECK(requirements("deepep.low_latency", deepseek(32, 128)).bytes() == 1908410496);
  CHECK(requirements("deepep.v2", deepseek(8, 4096)).bytes() == 473956352);
  CHECK(requirements("deepep.v2", deepseek(32, 4096)).bytes() == 2434793472);
  CHECK(requirements("deepep.v2_direct", deepseek(32, 4096)).bytes() == 2359296000);
  // A message of 14,400 bytes for each of 8 slots, even on 2 ranks.
  CHECK(deepep::v2_requirements(deepseek(2, 4096), true, false).bytes() ==
        round_up(Index{14400} * 8 * 4096, 1 << 21));
}

TEST_CASE("a low-latency shape that only SGLang's build of DeepEP runs is named so") {
  const auto broken = [](Index hidden, Index top_k) {
    ExchangeShape shape = deepseek(8, 128);
    shape.hidden = hidden;
    shape.top_k = top_k;
    return text(requirements("deepep.low_latency", shape).broken().at(0));
  };
  CHECK(broken(3584, 8) == has("hidden size (outside SGLang's build) to be one of"));
  CHECK(broken(3840, 8) == has("hidden size to be one of"));
  CHECK(broken(7168, 16) == has("top-k (outside SGLang's build) to be at most 11"));
  CHECK(broken(7168, 17) == has("top-k to be at most 11"));
}

TEST_CASE("FlashInfer's workspaces follow the usable SMs") {
  const std::string mode = "flashinfer-mnnvl.alltoallv";
  CHECK(bytes(mode, {.ranks = 8}, "comm") == 553715712);
  CHECK(bytes(mode, {.ranks = 16, .sms = 500}, "comm") == 536936448);
  CHECK(bytes(mode, {.ranks = 72, .gpu_sms = 148}, "comm") == 604053504);
  CHECK(bytes(mode, {.ranks = 72}, "prepare") == 75515904);
  CHECK(requirements(mode, {.ranks = 72, .hidden = 8, .sms = 16}).broken() ==
        Words{"FlashInfer needs the usable SMs to be at least 18, not 16"});
}

TEST_CASE("the one-sided exchange's workspace, and what the sentinel protocol adds to it") {
  const auto sizes = [](ExchangeShape shape, DType dtype) {
    shape.dispatch_dtype = dtype;
    return std::pair(bytes("nvlink-one-sided.alltoall", shape, "workspace"),
                     bytes("nvlink-one-sided.alltoall", shape, "sentinel"));
  };
  using Sizes = std::pair<Index, Index>;
  CHECK(sizes(deepseek(8, 128), DType::bf16) == Sizes(29435392, 44205824));
  CHECK(sizes(deepseek(64, 4096), DType::e4m3fn) == Sizes(5712906752, 479726336));
  CHECK(sizes({.ranks = 3, .top_k = 6, .hidden = 256, .tokens_per_rank = 5}, DType::e2m1) ==
        Sizes(12544, 15168));
  CHECK(sizes(deepseek(72, 128), DType::bf16).second == 0);
}

TEST_CASE("Mega MoE's and MindSpeed's buffers") {
  ExchangeShape on_b200 = deepseek(8, 128);
  on_b200.gpu_sms = 148;
  CHECK(requirements("mega-moe.fused", on_b200).bytes() == 1109158784);
  CHECK(bytes("mindspeed.alltoall", deepseek(8, 4096), "sent rows") == 469762048);
}

TEST_CASE(
    "every mode runs DeepSeek-V3's decoding on one node, and names what an odd shape breaks") {
  for (const Mode& mode : modes()) {
    CAPTURE(mode.name);
    ExchangeShape shape = deepseek(8, 128);
    if (mode.name.starts_with("mega-moe")) shape.dispatch_dtype = DType::e4m3fn;
    CHECK(mode.requirements(shape).broken() == Words{});
    CHECK(mode.requirements(shape).bytes() > 0);
    shape.experts = 252;
    CHECK(text(mode.requirements(shape).broken().at(0)) ==
          has("count to be a multiple of 8, not 252"));
  }
  CHECK(text(requirements("flashinfer-mnnvl.alltoallv", deepseek(16, 128)).broken().at(0)) ==
        has("NVLink domains to be 1, not 2"));
}

TEST_CASE("MSCCL++'s scratch limits its messages, and a default choice may not run") {
  const auto broken = [](const std::string& name, Index ranks, Index size) {
    return mscclpp::requirements({"default_allreduce_" + name, ranks, size}).broken().size();
  };
  CHECK(broken("packet", 8, 11184768) == 0);
  CHECK(broken("packet", 8, 11184832) == 1);
  CHECK(broken("allpair_packet", 8, 4194304) == 0);
  CHECK(broken("allpair_packet", 8, 4194308) == 1);
  CHECK(broken("packet", 16, 16384) == 0);
  CHECK(broken("packet", 16, 32768) == 1);
  CHECK(broken("rsag_zero_copy", 8, 4096) == 1);
  CHECK(mscclpp::requirements({"default_allreduce_rsag_pipeline", 8, 1}).bytes() == (1 << 27) / 2);
}

}  // namespace
}  // namespace tokenyard::test::requirements_test
