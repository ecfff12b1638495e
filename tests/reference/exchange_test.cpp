#include "reference/exchange/exchange.h"

#include <rapidcheck.h>

#include <numeric>

#include "core/number.h"
#include "reference/exchange/traffic.h"
#include "tests/support/support.h"

namespace tokenyard::test::exchange_test {
namespace {

Layout by_rank(Index local_experts) { return reference::by_rank(8, local_experts); }

Layout by_expert(Index local_experts, Index alignment) {
  return reference::by_expert(by_rank(local_experts), local_experts, alignment);
}

template <class V>
std::vector<V> views(std::vector<Tensor>& tensors) {
  std::vector<V> all(tensors.size());
  std::ranges::transform(tensors, all.begin(), [](Tensor& tensor) { return V(tensor.view()); });
  return all;
}

std::vector<Tensor> dispatched(const Plan& plan, std::vector<Tensor> tokens, float filler = -99) {
  std::vector<Tensor> received(tokens.size());
  for (Index rank = 0; rank < std::ssize(tokens); ++rank) {
    received[rank] = bf16_rows(std::vector(plan.received_rows(rank), filler));
  }
  dispatch(plan, views<ConstView>(tokens), views<View>(received));
  return received;
}

/// The example of NCCL EP's test_output_layout.cu: token t of rank r holds 4r + t + 1.
std::vector<float> received_by(Index rank, const Routing& routing, const Layout& layout) {
  const std::vector<Tensor> tokens = {bf16_rows({1, 2, 3, 4}), bf16_rows({5, 6, 7, 8}),
                                      bf16_rows({9, 10, 11, 12}), bf16_rows({13, 14, 15, 16})};
  return first_column(dispatched(make_plan(routing, layout), tokens)[rank].view());
}

TEST_CASE("rows arrive by sender, or by expert with untouched padding") {
  const RankRouting low{{0, 1, 2, 3}, {}};
  const RankRouting high{{4, 5, 6, 7}, {}};
  const Routing routing{1, {low, high, low, high}};
  CHECK(received_by(0, routing, by_rank(2)) == std::vector<float>{1, 2, 9, 10});
  CHECK(received_by(0, routing, by_expert(2, 1)) == std::vector<float>{1, 9, 2, 10});
  CHECK(received_by(0, routing, by_expert(2, 4)) ==
        std::vector<float>{1, 9, -99, -99, 2, 10, -99, -99});

  Layout backwards = by_rank(2);
  backwards.order_key = [](const Slot& slot, const Target&) { return -slot.rank; };
  CHECK(received_by(0, routing, backwards) == std::vector<float>{9, 10, 1, 2});
}

TEST_CASE("a token with two experts on one rank is sent there once, or once for each") {
  const Routing routing{2, std::vector(4, RankRouting{{0, 1, 2, 3, 4, 6, 5, 7}, {}})};
  CHECK(received_by(0, routing, by_rank(2)) == std::vector<float>{1, 5, 9, 13});
  CHECK(received_by(0, routing, by_expert(2, 1)) == std::vector<float>{1, 5, 9, 13, 1, 5, 9, 13});
  CHECK(received_by(2, routing, by_rank(2)) == std::vector<float>{3, 4, 7, 8, 11, 12, 15, 16});
}

TEST_CASE("a segment of fixed room refuses a row too many") {
  const Layout layout = with_room(by_expert(2, 1), 2);
  CHECK(text(error_of([&] { make_plan({1, {{{0, 0, 0}, {}}}}, layout); })) ==
        has("rank 0: list 0 is too long for its room, by 1"));
}

/// Two experts a rank, with empty ranks and with masked and repeated ids.
Routing any_routing() {
  const Index ranks = *rc::gen::resize(100, rc::gen::inRange(1, 7));
  Routing routing{*rc::gen::resize(100, rc::gen::inRange(1, 5)), {}};
  for (Index rank = 0; rank < ranks; ++rank) {
    const auto id = rc::gen::resize(100, rc::gen::inRange<Index>(-1, 2 * ranks));
    const std::size_t slots = *rc::gen::inRange(0, 9) * routing.top_k;
    routing.ranks.push_back({*rc::gen::container<std::vector<Index>>(slots, id), {}});
  }
  return routing;
}

/// Small integers, so that every sum is exact.
Tensor any_rows(Index rows) {
  const auto value = rc::gen::cast<float>(rc::gen::resize(100, rc::gen::inRange(-8, 9)));
  return bf16_rows(*rc::gen::container<std::vector<float>>(rows, value));
}

double dot(const std::vector<Tensor>& a, const std::vector<Tensor>& b) {
  double sum = 0;
  for (std::size_t rank = 0; rank < a.size(); ++rank) {
    const std::vector<float> left = load(a[rank].view());
    sum = std::inner_product(left.begin(), left.end(), load(b[rank].view()).begin(), sum);
  }
  return sum;
}

TEST_CASE("dispatch and combine are each other's gradient") {
  CHECK(rc::check([&](bool per_expert) {
    const Plan plan = make_plan(any_routing(), per_expert ? by_expert(2, 4) : by_rank(2));
    std::vector<Tensor> x;
    std::vector<Tensor> y;
    for (Index rank = 0; rank < std::ssize(plan.ranks); ++rank) {
      x.push_back(any_rows(plan.tokens(rank)));
      y.push_back(any_rows(plan.received_rows(rank)));
    }
    std::vector<Tensor> combined = x;
    combine(plan, in_slot_order(DType::f32), views<ConstView>(y), views<View>(combined));
    RC_ASSERT(dot(dispatched(plan, x, 0), y) == dot(x, combined));
  }));
}

TEST_CASE("the traffic that is simulated is the rows of the plan") {
  CHECK(rc::check([] {
    const Routing routing = any_routing();
    const Index ranks = std::ssize(routing.ranks);
    const Traffic traffic = count_traffic(routing, place_in_blocks(2 * ranks, ranks), 2);
    const auto rows = [&](const Layout& layout, Index source, Index target) {
      return std::ranges::count_if(make_plan(routing, layout).ranks[target].sources,
                                   [&](const auto& slot) { return slot && slot->rank == source; });
    };
    for (Index source = 0; source < ranks; ++source) {
      for (Index target = 0; target < ranks; ++target) {
        RC_ASSERT(traffic.tokens_to_rank(source, target) == rows(by_rank(2), source, target));
        RC_ASSERT(traffic.slots_from(source)[target] == rows(by_expert(2, 4), source, target));
        RC_ASSERT(traffic.tokens_to_domain(source, target / 2) ==
                  rows(by_rank(4), source, target / 2));
      }
    }
  }));
}

}  // namespace
}  // namespace tokenyard::test::exchange_test
