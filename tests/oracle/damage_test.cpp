// Every operation, from its own samples and from upstream's outputs: right passes, and wrong fails.
#include <filesystem>
#include <set>

#include "app/formats/capture.h"
#include "core/random.h"
#include "oracle/diagnose.h"
#include "tests/support/captures.h"

namespace tokenyard::test::damage_test {
namespace {

/// Calls `visit(name, tensor)` for the inputs, or the outputs, of all ranks.
template <class Visit>
void for_each_tensor(Capture& capture, Named<Tensor> RankCall::* side, const Visit& visit) {
  for (auto& [name, tensor] : capture.common.*side) visit(name, tensor);
  for (RankCall& rank : capture.ranks) {
    for (auto& [name, tensor] : rank.*side) visit(name, tensor);
  }
}

/// The top bit of a float's exponent, which no bound can hide, or the lowest bit of an integer.
void flip(Tensor& tensor, Index element) {
  const Index bytes = bits_of(tensor.dtype()) / 8;
  const bool is_float = is_floating(tensor.dtype());
  tensor.view().data[element * bytes + (is_float ? bytes - 1 : 0)] ^=
      std::byte(is_float ? 0x40 : 1);
}

/// Damages elements one at a time. Where a capture has no padding and no open choice, each must be
/// caught; otherwise at least one of each output.
void check_damage_is_caught(Capture capture) {
  const Verdict whole = check(capture);
  REQUIRE(whole.first_difference.value_or("none") == "none");
  const bool is_open = whole.unspecified > 0 || capture.operation == "mega-moe.forward";
  Named<Index> caught;
  Random random(1, Purpose::cases);
  for_each_tensor(capture, &RankCall::outputs, [&](const std::string& name, Tensor& tensor) {
    const Index size = tensor.view().size();
    for (Index trial = 0; size > 0 && trial < (is_open ? 6 : 2); ++trial) {
      const Index element = is_open ? trial % size : random.below(size);
      CAPTURE(name);
      CAPTURE(element);
      flip(tensor, element);
      const bool fails = check(capture).wrong > 0;
      flip(tensor, element);
      CHECK((fails || is_open));
      caught[name] += fails ? 1 : 0;
      if (fails && is_open) break;
    }
  });
  for (const auto& [name, count] : caught) CHECK_MESSAGE(count > 0, name);
}

TEST_CASE("every capture of upstream's outputs passes, and fails once damaged" * needs_shared()) {
  std::set<std::string> seen;
  for (const auto& file : std::filesystem::recursive_directory_iterator(shared("vectors"))) {
    if (file.path().extension() != ".safetensors") continue;
    CAPTURE(file.path());
    const Capture capture = read_capture({file.path()});
    CHECK(check(capture).warnings.empty());
    check_damage_is_caught(capture);
    seen.insert(capture.operation.substr(0, capture.operation.find('.')));
  }
  CHECK(seen.size() >= 7);
}

TEST_CASE("every operation has a sample, whose own outputs pass and fail once damaged") {
  std::set<std::string_view> sampled;
  for (const Capture& call : sample_calls()) {
    CAPTURE(call.operation);
    check_damage_is_caught(answered(call));
    sampled.insert(call.operation);
  }
  CHECK(sampled.size() == operations().size());
}

TEST_CASE("each output passes on its own") {
  for (const Capture& call : sample_calls()) {
    Capture whole = answered(call);
    std::set<std::string> names;
    for_each_tensor(whole, &RankCall::outputs,
                    [&](const std::string& name, Tensor&) { names.insert(name); });
    for (const std::string& name : names) {
      // Codes mean nothing without their scales, nor rows in any order without their experts.
      if (name.starts_with("l2_acts") || call.operation == "dispatcher.dispatch") continue;
      CAPTURE(call.operation + " " + name);
      Capture alone = whole;
      const auto is_other = [&](const auto& entry) { return entry.first != name; };
      std::erase_if(alone.common.outputs, is_other);
      for (RankCall& rank : alone.ranks) std::erase_if(rank.outputs, is_other);
      CHECK(difference(alone) == "none");
    }
  }
}

/// Random bits, or another shape.
Tensor garbled(const Tensor& tensor, Random& random) {
  Shape shape = tensor.shape();
  const Index change = random.below(8);
  if (change == 0) shape.pop_back();
  if (change == 1) shape[random.below(std::ssize(shape))] = random.below(4);
  if (change == 2) ++shape[random.below(std::ssize(shape))];
  Tensor other = change < 3 ? Tensor(tensor.dtype(), shape) : tensor;
  const std::span<std::byte> bytes = other.view().bytes();
  for (Index count = change == 3 ? std::ssize(bytes) : 2; count > 0 && !bytes.empty(); --count) {
    bytes[random.below(std::ssize(bytes))] = static_cast<std::byte>(random.bits());
  }
  return other;
}

void garble_some(Capture& capture, Named<Tensor> RankCall::* side, Index one_in, Random& random) {
  for_each_tensor(capture, side, [&](const std::string&, Tensor& tensor) {
    if (random.below(one_in) == 0) tensor = garbled(tensor, random);
  });
}

TEST_CASE("no output, however wrong, stops the check or its diagnosis") {
  Random random(2, Purpose::cases);
  for (const Capture& call : sample_calls()) {
    CAPTURE(call.operation);
    const Capture right = answered(call);
    for (int trial = 0; trial < 12; ++trial) {
      Capture capture = right;
      garble_some(capture, &RankCall::outputs, 3, random);
      const Verdict verdict = check(capture);
      if (verdict.wrong > 0) CHECK_FALSE(diagnose(capture, verdict).cause.empty());
    }
  }
}

TEST_CASE("a garbled input or parameter is refused, or gets an answer that passes its own check") {
  Random random(3, Purpose::cases);
  Index refused = 0;
  for (const Capture& call : sample_calls()) {
    CAPTURE(call.operation);
    for (int trial = 0; trial < 24; ++trial) {
      Capture capture = call;
      garble_some(capture, &RankCall::inputs, trial % 2 == 0 ? 12 : 4, random);
      for (auto& [name, value] : capture.params) {
        if (random.below(16) == 0) value = random.below(10) - 1;
      }
      if (refusal(capture) != "no error") {
        ++refused;
        continue;
      }
      CHECK(difference(answered(capture)) == "none");
    }
  }
  CHECK(refused > 100);
}

}  // namespace
}  // namespace tokenyard::test::damage_test
