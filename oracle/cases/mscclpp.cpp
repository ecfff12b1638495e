#include "reference/contracts/mscclpp/mscclpp.h"

#include "oracle/cases/registry.h"

namespace tokenyard::oracle::mscclpp_cases {
namespace {

using enum DType;

/// What a GPU must be able to do in its switch.
enum class Nvls : std::uint8_t { none, wide, fp8 };

/// Each algorithm of that kind that can run on this many ranks.
template <Nvls Kind>
Finish collectives(const CaseContext& context) {
  const TestCase& test_case = context.test_case;
  const Index count = test_case.ranks * round_up(test_case.hidden * test_case.max_tokens, 16);
  for (const auto& [name, dtype] : Named<DType>{
           {"float16", f16}, {"bfloat16", bf16}, {"float32", f32}, {"float8_e4m3fn", e4m3fn}}) {
    const Tensors x = context.on_ranks(
        [&, dtype = dtype](Index rank) { return context.values(dtype, {count}, 0, rank); });
    for (const reference::mscclpp::Algorithm& algorithm : reference::mscclpp::algorithms()) {
      const std::string full(algorithm.name);
      const bool adds_fp8 =
          algorithm.start == reference::mscclpp::Algorithm::Start::in_switch && dtype == e4m3fn;
      const Nvls kind = adds_fp8                                 ? Nvls::fp8
                        : full.find("nvls") != std::string::npos ? Nvls::wide
                                                                 : Nvls::none;
      if (kind != Kind || !reference::mscclpp::requirements(
                               {full, test_case.ranks, count * bits_of(dtype) / 8, dtype})
                               .broken()
                               .empty())
        continue;
      context.call(algorithm.start == reference::mscclpp::Algorithm::Start::none
                       ? "mscclpp.allgather"
                       : "mscclpp.allreduce",
                   {{"x", x}}, {{"algorithm", full}, {"dtype", name}});
    }
  }
  if (Kind != Nvls::none) return nothing_more;
  const Recorded codes =
      context.call_once("mscclpp.fp8_encode", {{"x", context.values(f32, {test_case.hidden}, 1)}},
                        {{"format", "e4m3b15"}, {"encoder", "kernel"}});
  context.call_once("mscclpp.fp8_decode", {{"codes", output_of(codes, "codes")}},
                    {{"format", "e4m3b15"}});
  return nothing_more;
}

}  // namespace

std::vector<Variant> variants() {
  return {Variant("mscclpp/collectives", collectives<Nvls::none>),
          Variant("mscclpp/nvls", collectives<Nvls::wide>),
          Variant("mscclpp/nvls-fp8", collectives<Nvls::fp8>)};
}

}  // namespace tokenyard::oracle::mscclpp_cases
