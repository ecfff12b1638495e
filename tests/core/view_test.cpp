#include "core/view.h"

#include "tests/support/support.h"

namespace tokenyard::test::view_test {
namespace {

TEST_CASE("sizes past 2^32 are counted whole") {
  CHECK(byte_size(DType::bf16, {1 << 20, 7168}) == 15'032'385'536);
  const ConstView view{nullptr, DType::bf16, {1 << 20, 7168}};
  CHECK(view.size() == 7'516'192'768);
  CHECK(view.row_bytes() == 14336);
}

TEST_CASE("an impossible shape is refused") {
  CHECK(text(error_of([] { byte_size(DType::f32, {Index{1} << 40, Index{1} << 40}); })) ==
        has("too large"));
  CHECK(text(error_of([] { byte_size(DType::f32, {-1, 4}); })) == has("negative"));
  CHECK(text(error_of([] { byte_size(DType::e2m1, {2, 3}); })) == has("whole byte"));
}

TEST_CASE("a tensor with no rows keeps its width") {
  const Tensor empty(DType::bf16, {0, 64});
  CHECK(empty.view().bytes().empty());
  CHECK(empty.view().row_size() == 64);
}

}  // namespace
}  // namespace tokenyard::test::view_test
