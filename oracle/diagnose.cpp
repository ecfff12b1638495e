#include "oracle/diagnose.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/number.h"
#include "core/units.h"
#include "oracle/explain_sum.h"
#include "oracle/terms.h"
#include "reference/contracts/contract.h"

namespace tokenyard::oracle {
namespace {

using Found = std::optional<Explanation>;

/// A list has rows of one element.
ConstView as_rows(const ConstView& view) {
  const Index width = view.shape.size() < 2 ? 1 : view.shape.back();
  return {view.data, view.dtype, {width == 0 ? 0 : view.size() / width, width}};
}

bool same_bytes(const ConstView& a, const ConstView& b) {
  return std::ranges::equal(a.bytes(), b.bytes());
}

std::string pattern_of(const std::vector<WrongRow>& rows, Index width) {
  std::set<Index> ranks;
  WrongRow all{0, 0, width, 0, 0};
  for (const WrongRow& row : rows) {
    ranks.insert(row.rank);
    all = {0, 0, std::min(all.first, row.first), std::max(all.last, row.last),
           all.count + row.count};
  }
  const std::string where = ranks.size() > 8 ? counted(std::ssize(ranks), "rank")
                                             : fmt::format("rank{} {}", ranks.size() > 1 ? "s" : "",
                                                           fmt::join(ranks, ", "));
  if (width == 1) return fmt::format("{}, on {}", counted(all.count, "element"), where);
  const std::string columns = all.first == all.last
                                  ? fmt::format("column {}", all.first)
                                  : fmt::format("columns {} to {}", all.first, all.last);
  return fmt::format("{} in {}, on {}, within {} of {}", counted(all.count, "value"),
                     counted(std::ssize(rows), "row"), where, columns, width);
}

/// "row 5 of \"tokens\" on rank 2", if some tensor of a call has this row.
std::optional<std::string> find_row(const Capture& capture, Named<Tensor> RankCall::* side,
                                    const ConstView& row) {
  if (std::ssize(row.bytes()) < 8 ||
      std::ranges::count(row.bytes(), row.bytes()[0]) == std::ssize(row.bytes()))
    return std::nullopt;
  for (Index rank = 0; rank < std::ssize(capture.ranks); ++rank) {
    for (const auto& [name, tensor] : capture.ranks[rank].*side) {
      const ConstView rows = as_rows(tensor.view());
      for (Index i = 0; rows.dtype == row.dtype && rows.row_size() == row.size() && i < rows.rows();
           ++i) {
        if (same_bytes(rows.row(i), row))
          return fmt::format("row {} of \"{}\" on rank {}", i, name, rank);
      }
    }
  }
  return std::nullopt;
}

/// The explanations that suit any output, tried on one of its wrong rows.
struct RowCase {
  const WrongRowContext& one;
  const std::string& output;
  std::span<const Recorded> earlier;
  ConstView all_wanted;
  ConstView all_got;

  std::string row() const {
    return fmt::format("{} {} on rank {}", one.got.size() == 1 ? "element" : "row", one.where.row,
                       one.where.rank);
  }
  ConstView wrong_part(const ConstView& whole) const {
    return whole.slice(one.where.first, one.where.last + 1 - one.where.first);
  }
  bool is_filled(std::byte filler) const {
    return std::ranges::all_of(wrong_part(one.got).bytes(),
                               [=](std::byte byte) { return byte == filler; });
  }
  std::string should_be() const {
    const auto source = find_row(one.capture, &RankCall::inputs, one.want);
    return source ? ", where it must be " + *source : "";
  }

  Found unwritten() const {
    const bool is_tail =
        one.where.first > 0 && one.where.last == one.got.size() - 1 && one.got.size() >= 8;
    if (is_tail &&
        (is_filled(reference::poison) || (is_filled(std::byte{0}) && one.where.first % 8 == 0))) {
      return Explanation{"tail-lost",
                         fmt::format("{} is right up to column {}, and the rest was not handled",
                                     row(), one.where.first)};
    }
    if (is_filled(reference::poison))
      return Explanation{"not-written",
                         row() + " was left as it was before the call" + should_be()};
    return std::nullopt;
  }

  Found stale() const {
    if (!is_floating(one.got.dtype) || is_filled(std::byte{0})) return std::nullopt;
    Index calls_ago = 0;
    for (const Recorded& call : std::views::reverse(earlier)) {
      ++calls_ago;
      const Tensor* before = call->operation == one.capture.operation
                                 ? call->find(&RankCall::outputs, one.where.rank, output)
                                 : nullptr;
      const ConstView rows =
          before != nullptr ? as_rows(before->view()) : ConstView{nullptr, one.got.dtype, {0, 0}};
      const bool in_place = before != nullptr && one.where.row < rows.rows() &&
                            rows.row_bytes() == std::ssize(one.got.bytes()) &&
                            one.where.count >= 4 &&
                            same_bytes(wrong_part(rows.row(one.where.row)), wrong_part(one.got));
      if (in_place || (find_row(*call, &RankCall::inputs, one.got) &&
                       !find_row(one.capture, &RankCall::inputs, one.got))) {
        return Explanation{"stale", fmt::format("{} holds data of {}, {} before", row(),
                                                call->operation, counted(calls_ago, "call"))};
      }
    }
    return std::nullopt;
  }

  Found misplaced() const {
    const Index rows = std::min(all_wanted.rows(), all_got.rows());
    for (Index other = 0; other < rows && std::ssize(one.got.bytes()) >= 8; ++other) {
      if (same_bytes(all_wanted.row(other), one.got) && same_bytes(all_got.row(other), one.want)) {
        return Explanation{"rows-swapped",
                           fmt::format("{} has changed places with row {}", row(), other)};
      }
    }
    const auto source = one.expected.sums.empty()
                            ? find_row(one.capture, &RankCall::inputs, one.got)
                            : std::nullopt;
    if (source) return Explanation{"wrong-row", row() + " is " + *source + should_be()};
    return std::nullopt;
  }

  Found summed() const {
    if (!one.expected.sums.empty()) return explain_sum(one);
    if (one.expected.bounds.empty() || is_filled(std::byte{0})) return std::nullopt;
    return explain_terms(one.expected, one.where.row, one.got,
                         one.expected.terms.empty()
                             ? row()
                             : fmt::format("token {} of rank {}", one.where.row, one.where.rank));
  }

  /// Of bytes that hold two FP4 values each.
  Found fp4_rounding() const {
    const auto steps_from_zero = [](std::uint64_t code) {
      return static_cast<Index>(code & 7) * ((code & 8) != 0 ? -1 : 1);
    };
    Index most = 0;
    for (Index i = one.where.first; i <= one.where.last; ++i) {
      for (const int shift : {0, 4}) {
        most = std::max(most, std::abs(steps_from_zero(code_at(one.got, i) >> shift) -
                                       steps_from_zero(code_at(one.want, i) >> shift)));
      }
    }
    if (most > 1) return std::nullopt;
    if (most == 0)
      return Explanation{"sign-of-zero", row() + " differs in the signs of zeros alone"};
    return Explanation{"last-bit", row() +
                                       " is one FP4 step off wherever it is wrong: another "
                                       "rounding, such as another rule for ties"};
  }

  Found changed() const {
    const std::vector<double> want = load<double>(one.want);
    const std::vector<double> got = load<double>(one.got);
    if (!is_floating(one.got.dtype)) {
      const Index i = one.where.first;
      const std::uint64_t dirt =
          (0x0101010101010101U * std::to_integer<std::uint64_t>(reference::poison)) >>
          (64 - bits_of(one.got.dtype));
      if (code_at(one.got, i) - code_at(one.want, i) == dirt)
        return Explanation{"not-written", row() + " was added to without being cleared"};
      return Explanation{one.got.size() == 1 ? "wrong-count" : "wrong-index",
                         fmt::format("{} is off by {:+}", row(), got[i] - want[i])};
    }
    if (is_filled(std::byte{0})) return Explanation{"zeroed", row() + " is zero" + should_be()};
    if (std::ranges::any_of(got, [](double value) { return std::isnan(value); }) &&
        std::ranges::none_of(want, [](double value) { return std::isnan(value); })) {
      return Explanation{
          "padding-leak",
          row() + " has NaNs that its inputs lack: a spare row or a dirty buffer got into it"};
    }
    if (const auto factor =
            common_factor(want, got, std::max(4 * unit_roundoff(one.got.dtype), 0x1p-10))) {
      return Explanation{"scaled",
                         fmt::format("{} is {:.4g} times its right value", row(), *factor)};
    }
    return std::nullopt;
  }

  Found rearranged() const {
    if (all_wanted.size() > 1 << 24 || one.got.dtype != DType::f32) return std::nullopt;
    const auto codes = all_wanted.as<std::uint32_t>();
    const std::set<std::uint32_t> right(codes.begin(), codes.end());
    const auto is_right_elsewhere = [&](std::uint32_t code) {
      return code != 0 && right.contains(code);
    };
    if (!std::ranges::all_of(wrong_part(one.got).as<std::uint32_t>(), is_right_elsewhere))
      return std::nullopt;
    return Explanation{"wrong-stride",
                       row() +
                           " holds values that belong elsewhere in the same tensor: is it "
                           "transposed, or read with another stride?"};
  }

  Found near_miss() const {
    bool is_always_smaller = true;
    for (Index i = one.where.first; i <= one.where.last; ++i) {
      const auto steps = static_cast<Index>(code_at(one.got, i) - code_at(one.want, i));
      if (steps < -1 || steps > 1) return std::nullopt;
      is_always_smaller = is_always_smaller && steps <= 0;
    }
    if (is_always_smaller && one.where.count >= 8)
      return Explanation{
          "truncation",
          row() + " is one step toward zero wherever it is wrong: it was cut off, not rounded"};
    return Explanation{
        "last-bit", row() + " is off in the last bit alone: another rounding, or a damaged copy"};
  }

  Found explain() const {
    if (one.expected.explanation) return one.expected.explanation;
    if (one.expected.holds == DType::e2m1) {
      Found found = unwritten();
      if (!found) found = misplaced();
      return found ? found : fp4_rounding();
    }
    for (const auto attempt :
         {&RowCase::unwritten, &RowCase::stale, &RowCase::misplaced, &RowCase::summed,
          &RowCase::changed, &RowCase::rearranged, &RowCase::near_miss}) {
      if (Found found = (this->*attempt)()) return found;
    }
    return std::nullopt;
  }
};

/// Asks whether the output would be right for another call.
class Mistaken {
 public:
  Mistaken(Capture capture, const std::string& output) : alone_(std::move(capture)) {
    for (RankCall& rank : alone_.ranks)
      std::erase_if(rank.outputs, [&](const auto& entry) { return entry.first != output; });
  }

  Found explain(std::span<const Recorded> earlier) const {
    // It is wrong only beside the other outputs, so any change that does nothing would explain it.
    if (passes([](Capture&) {})) return std::nullopt;
    for (const Recorded& call : std::views::reverse(earlier)) {
      if (Found found = with_old_inputs(*call)) return found;
    }
    if (Found found = with_other_ids()) return found;
    for (const auto& [name, value] : alone_.params) {
      const bool* flag = std::get_if<bool>(&value);
      if (flag != nullptr &&
          passes([&, name = name](Capture& other) { other.params[name] = !*flag; })) {
        return Explanation{"wrong-mode",
                           fmt::format("the output is what {} = {} would give", name, !*flag)};
      }
      if (name == "ranks_per_node" && passes([&](Capture& other) {
            other.params["ranks_per_node"] = std::ssize(other.ranks);
          })) {
        return Explanation{
            "other-order",
            "the sums are those of one node, without the rounded sum of each other node"};
      }
    }
    return std::nullopt;
  }

 private:
  bool passes(const std::function<void(Capture&)>& change) const {
    Capture other = alone_;
    try {
      change(other);
      const Verdict verdict = check(other);
      return verdict.wrong == 0 && verdict.compared > 0;
    } catch (const InputError&) {
      return false;
    }
  }

  Found with_old_inputs(const Capture& call) const {
    if (call.operation != alone_.operation || call.ranks.size() != alone_.ranks.size())
      return std::nullopt;
    for (const auto& [name, tensor] : alone_.ranks[0].inputs) {
      const auto take_old = [&, name = name](Capture& other) {
        for (std::size_t rank = 0; rank < other.ranks.size(); ++rank)
          other.ranks[rank].inputs[name] = required(call.ranks[rank].inputs, name);
      };
      if (!call.ranks[0].inputs.contains(name) || !passes(take_old)) continue;
      return Explanation{
          is_floating(tensor.dtype()) ? "stale" : "wrong-handle",
          fmt::format("the output is what \"{}\" of an earlier call would give", name)};
    }
    return std::nullopt;
  }

  Found with_other_ids() const {
    if (!alone_.params.contains("num_experts") || !alone_.ranks[0].inputs.contains("topk_idx"))
      return std::nullopt;
    for (const Index expert : {param<Index>(alone_.params, "num_experts") - 1, Index{0}}) {
      const auto use_unused = [&](Capture& other) {
        if (other.params.contains("max_recv"))
          other.params["max_recv"] =
              std::max<Index>(param<Index>(other.params, "max_recv"), 1 << 12);
        for (RankCall& rank : other.ranks)
          std::ranges::replace(rank.inputs["topk_idx"].view().as<Index>(), -1, expert);
      };
      if (passes(use_unused))
        return Explanation{
            "minus-one-as-index",
            fmt::format("the output is what it would be if the id -1 meant expert {}", expert)};
    }
    return std::nullopt;
  }

  Capture alone_;
};

double bytes_of(const Capture& capture) {
  double bytes = 0;
  const auto add = [&](const RankCall& rank) {
    for (const Named<Tensor>* side : {&rank.inputs, &rank.outputs}) {
      for (const auto& entry : *side)
        bytes += static_cast<double>(entry.second.view().bytes().size());
    }
  };
  add(capture.common);
  std::ranges::for_each(capture.ranks, add);
  return bytes;
}

}  // namespace

Diagnosis diagnose(const Capture& capture, const Verdict& verdict,
                   std::span<const Recorded> earlier) {
  const std::string& output = verdict.wrong_outputs.at(0);
  const reference::Answer right = reference::answer(capture);
  if (verdict.wrong_rows.empty()) {
    for (std::size_t rank = 0; rank < right.ranks.size(); ++rank) {
      const Tensor* got = capture.find(&RankCall::outputs, static_cast<Index>(rank), output);
      if (got != nullptr && got->dtype() != required(right.ranks[rank], output).tensor.dtype())
        return {"all of " + output, "wrong-type", "the output's type is not the contract's"};
    }
    return {"all of " + output, "wrong-shape", "the output's shape is not the contract's"};
  }
  // A few rows from all over vote, since one can fit a cause by chance.
  constexpr std::size_t max_rows = 9;
  std::vector<Explanation> votes;
  Index width = 1;
  for (std::size_t i = 0; i < verdict.wrong_rows.size();
       i += divide_up(std::ssize(verdict.wrong_rows), max_rows)) {
    const WrongRow& where = verdict.wrong_rows[i];
    const reference::Expected& expected =
        required(right.ranks[right.common ? 0 : where.rank], output);
    ConstView wanted = as_rows(expected.tensor.view());
    ConstView got = as_rows(capture.find(&RankCall::outputs, where.rank, output)->view());
    wanted.dtype = got.dtype = element_format(expected);
    width = wanted.row_size();
    if (bits_of(wanted.dtype) < 8 || wanted.dtype == DType::ue8m0 || wanted.dtype == DType::f64)
      continue;
    const WrongRowContext wrong{capture, expected, where, wanted.row(where.row),
                                got.row(where.row)};
    if (Found found = RowCase{wrong, output, earlier, wanted, got}.explain())
      votes.push_back(*found);
  }
  Found best =
      bytes_of(capture) < 0x1p25 ? Mistaken(capture, output).explain(earlier) : std::nullopt;
  if (!best && !votes.empty()) {
    // Another order is no fault only if it explains every row that was looked at.
    const Index tried = divide_up(std::ssize(verdict.wrong_rows),
                                  divide_up(std::ssize(verdict.wrong_rows), max_rows));
    const auto support = [&](const Explanation& vote) {
      const Index count = std::ranges::count(votes, vote.cause, &Explanation::cause);
      return vote.cause == "other-order" && count < tried ? 0 : count;
    };
    if (const Explanation top = std::ranges::max(votes, {}, support); support(top) > 0) best = top;
  }
  const Explanation found =
      best.value_or(Explanation{"unknown", "no known fault gives these values"});
  return {output + ": " + pattern_of(verdict.wrong_rows, width), found.cause, found.text};
}

}  // namespace tokenyard::oracle
