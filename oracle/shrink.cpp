#include <fmt/format.h>

#include "core/units.h"
#include "oracle/runner.h"

namespace tokenyard::oracle {
namespace {

class Shrinker {
 public:
  Shrinker(Executor& executor, Shrunk start) : executor_(executor), best_(std::move(start)) {}

  Shrunk run() {
    best_.fails_again = keep_if_wrong([](TestCase&) {});
    if (!best_.fails_again) return best_;
    keep_if_wrong([](TestCase& test_case) { test_case.burst = 1; });
    keep_if_wrong([](TestCase& test_case) { test_case.overlaps = false; });
    drop_pieces([](TestCase& test_case) -> auto& { return test_case.rounds; }, 1, 1);
    for (std::size_t handle = 0; handle < best_.test_case.ids.size(); ++handle) {
      for (Index rank = 0; rank < best_.test_case.ranks; ++rank) {
        drop_pieces([=](TestCase& test_case) -> auto& { return test_case.ids[handle][rank]; },
                    best_.test_case.top_k, 0);
      }
    }
    for (Index k = best_.test_case.top_k - 1; k >= 0 && best_.test_case.top_k > 1; --k) {
      keep_if_wrong([=](TestCase& test_case) { drop_slot(test_case, k); });
    }
    for (Index hidden = 8; hidden < best_.test_case.hidden; hidden *= 2) {
      keep_if_wrong([=](TestCase& test_case) { test_case.hidden = hidden; });
    }
    return best_;
  }

 private:
  static void drop_slot(TestCase& test_case, Index k) {
    for (auto& routing : test_case.ids) {
      for (std::vector<Index>& ids : routing) {
        Index slot = 0;
        std::erase_if(ids, [&](Index) { return slot++ % test_case.top_k == k; });
      }
    }
    --test_case.top_k;
  }

  bool suits_its_variant(const TestCase& test_case) const {
    const Variant variant = find_named(variants(), test_case.variant, "variant");
    TestCase fitted = test_case;
    return variant.fit == nullptr ||
           (variant.fit(fitted, executor_.stated_params()) && fitted.hidden == test_case.hidden &&
            fitted.top_k == test_case.top_k);
  }

  /// A smaller case must keep the cause, as with few terms several causes fit.
  bool keep_if_wrong(const std::function<void(TestCase&)>& change) {
    constexpr Index max_runs = 400;
    constexpr double max_seconds = 20;
    if (++runs_ > max_runs || seconds_ > max_seconds) return false;
    TestCase test_case = best_.test_case;
    change(test_case);
    if (!suits_its_variant(test_case)) return false;
    Trial trial = run_case(executor_, test_case);
    seconds_ += trial.result.seconds;
    const Failure& before = best_.trial.result.failure;
    const Failure& now = trial.result.failure;
    if (!trial.failed_call || now.operation != before.operation ||
        (now.cause != before.cause && before.cause != "unknown"))
      return false;
    best_.test_case = std::move(test_case);
    best_.trial = std::move(trial);
    return true;
  }

  /// Tries to do without all of a list, then each half, each quarter and so on, from its end.
  template <class ListOf>
  void drop_pieces(const ListOf& list_of, Index unit, Index least) {
    const auto size = [&] { return std::ssize(list_of(best_.test_case)) / unit; };
    for (Index piece = size(); piece > 0; piece = piece == 1 ? 0 : divide_up(piece, 2)) {
      for (Index end = size(); end > 0; end -= piece) {
        const Index first = std::max<Index>(end - piece, 0);
        if (size() - (end - first) < least) continue;
        keep_if_wrong([&](TestCase& test_case) {
          auto& list = list_of(test_case);
          list.erase(list.begin() + first * unit, list.begin() + end * unit);
        });
      }
    }
  }

  Executor& executor_;
  Shrunk best_;
  Index runs_ = 0;
  double seconds_ = 0;
};

}  // namespace

Shrunk shrink(Executor& executor, TestCase test_case, Trial failed) {
  return Shrinker(executor, {std::move(test_case), std::move(failed)}).run();
}

std::string size_text(const TestCase& test_case) {
  Index tokens = 0;
  for (const Round& round : test_case.rounds) {
    for (Index rank = 0; rank < test_case.ranks; ++rank)
      tokens += test_case.tokens(round.handle, rank);
  }
  return fmt::format("{} with {} in all, top-{}, hidden size {}",
                     counted(std::ssize(test_case.rounds), "round"), counted(tokens, "token"),
                     test_case.top_k, test_case.hidden);
}

}  // namespace tokenyard::oracle
