// CI also builds this file with Clang, so both compilers are held to the one digest.
#include <hwy/targets.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "reference/experts/moe_layer.h"
#include "tests/support/captures.h"

namespace tokenyard::test::digest_test {
namespace {

/// FNV-1a.
struct Digest {
  std::uint64_t value = 0xCBF29CE484222325;

  void add(std::span<const std::byte> bytes) {
    for (const std::byte byte : bytes)
      value = (value ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001B3;
  }
  template <class T>
  void add(const Matrices<T>& matrices) {
    for (const Matrix<T>& matrix : matrices) add(std::as_bytes(std::span(matrix.values)));
  }
};

template <class Real>
void add_layer(Digest& digest) {
  const Tensor router = noise(DType::f32, {70, 8}, 1, 0.2F);
  const Tensor up = noise(DType::bf16, {4, 70, 18}, 2, 0.2F);
  const Tensor down = noise(DType::bf16, {4, 9, 70}, 3, 0.2F);
  const MoeLayer layer{.router = router.view(),
                       .gate = {.top_k = 3, .renormalize = true},
                       .layout = by_rank(2, 4),
                       .experts = {2, {up.view(), down.view()}},
                       .shared = ExpertWeights{up.view().slice(0, 1), down.view().slice(0, 1)},
                       .arithmetic = {.values = DType::bf16},
                       .balance_weight = 0.01};
  const Matrices<Real> tokens(2, load_matrix<Real>(noise(DType::bf16, {9, 70}, 4).view()));
  const auto result = run_layer(layer, tokens).output;
  const MoeGradients<Real> of = result.backward(tokens);
  for (const Matrices<Real>& part :
       {result.value, of.tokens, of.up, of.down, {of.router, of.shared_up, of.shared_down}}) {
    digest.add(part);
  }
}

std::uint64_t digest_of_everything() {
  Digest digest;
  for (const Capture& call : sample_calls()) {
    for (const Named<Expected>& rank : answer(call).ranks) {
      for (const auto& [name, expected] : rank) digest.add(expected.tensor.view().bytes());
    }
  }
  add_layer<float>(digest);
  add_layer<double>(digest);
  return digest.value;
}

TEST_CASE("the reference gives the same bits on every instruction set and thread count") {
  // It changes only with the sample calls, or with a corrected result.
  constexpr std::uint64_t digest = 0x80327636EB663454;
  std::string tried;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    tried += std::string(" ") + hwy::TargetName(target);
    for (const int threads : {1, 5}) {
      CAPTURE(tried);
      CAPTURE(threads);
      const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
      CHECK(tbb::task_arena(threads).execute(digest_of_everything) == digest);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
  MESSAGE("instruction sets:", tried);
  // Down to the least that the architecture has.
  CHECK((tried.ends_with("SCALAR") || tried.ends_with("EMU128") || tried.ends_with("NEON")));
}

}  // namespace
}  // namespace tokenyard::test::digest_test
