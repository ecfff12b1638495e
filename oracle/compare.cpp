#include "oracle/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/number.h"
#include "reference/contracts/contract.h"

namespace tokenyard {
namespace {

bool is_nan(DType dtype, std::uint64_t code) {
  return is_floating(dtype) && std::isnan(decode(dtype, static_cast<std::uint32_t>(code)));
}

std::string value_text(DType dtype, std::uint64_t code) {
  if (dtype == DType::i32) return fmt::to_string(static_cast<std::int32_t>(code));
  if (dtype == DType::i64) return fmt::to_string(static_cast<std::int64_t>(code));
  return fmt::format("{} (0x{:0{}x})", decode(dtype, static_cast<std::uint32_t>(code)), code,
                     bits_of(dtype) / 4);
}

void add_wrong(Verdict& verdict, const auto& describe_it) {
  if (verdict.wrong++ == 0) verdict.first_difference = describe_it();
}

void compare(const std::string& output, const Expected& expected, const ConstView& got,
             Verdict& verdict) {
  const ConstView want = expected.tensor.view();
  Shape allowed = want.shape;
  if (!got.shape.empty())
    allowed[0] = std::clamp(got.rows(), expected.least_rows, expected.most_rows);
  if (got.dtype != want.dtype || got.shape != allowed) {
    add_wrong(verdict, [&] {
      return fmt::format("{}: expected {}, got {}", output, describe(want.dtype, allowed),
                         describe(got.dtype, got.shape));
    });
    return;
  }

  const Index values = std::min(want.size(), got.size());
  verdict.compared += values;
  for (Index i = 0; i < values; ++i) {
    const std::uint64_t right = code_at(want, i);
    const std::uint64_t given = code_at(got, i);
    if (right == given || (expected.rule == Expected::Rule::exact_sum &&
                           is_nan(want.dtype, right) && is_nan(want.dtype, given))) {
      continue;
    }
    add_wrong(verdict, [&] {
      const std::string place =
          want.shape.size() == 1
              ? fmt::format("element {}", i)
              : fmt::format("row {}, column {}", i / want.row_size(), i % want.row_size());
      return fmt::format("{}, {}: expected {}, got {}", output, place,
                         value_text(want.dtype, right), value_text(want.dtype, given));
    });
  }
}

}  // namespace

Verdict check(const Capture& capture) {
  const Operation operation = find_named(operations(), capture.operation, "operation");
  if (std::ranges::all_of(capture.ranks,
                          [](const RankCall& call) { return call.outputs.empty(); })) {
    throw InputError("the capture has no output to check");
  }
  const std::vector<Named<Expected>> expected = operation.evaluate(capture);
  Verdict verdict;
  for (std::size_t rank = 0; rank < expected.size(); ++rank) {
    std::vector<std::string_view> names;
    for (const auto& output : expected[rank]) names.emplace_back(output.first);
    for (const auto& [name, tensor] : capture.ranks[rank].outputs) {
      if (!expected[rank].contains(name)) throw InputError(unknown_name("output", name, names));
      compare(fmt::format("rank {}, {}", rank, name), expected[rank].at(name), tensor.view(),
              verdict);
    }
  }
  return verdict;
}

}  // namespace tokenyard
