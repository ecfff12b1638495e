#include "reference/contracts/nccl_ep.h"

#include <cmath>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/number.h"
#include "oracle/compare.h"
#include "oracle/values.h"
#include "tests/support/support.h"

namespace tokenyard::test {
namespace {

/// Rank 0 has one token with `ids`, and the other ranks have none. Four experts to a rank.
Capture one_token(Index ranks, Index ranks_per_node, const std::vector<Index>& ids) {
  Capture capture{"",
                  {{"num_experts", 4 * ranks},
                   {"ranks_per_node", ranks_per_node},
                   {"max_tokens", Index{1}},
                   {"max_recv", Index{2}},
                   {"layout", "flat"}},
                  std::vector<RankCall>(ranks)};
  const Index top_k = std::ssize(ids);
  for (RankCall& rank : capture.ranks) {
    rank.inputs = {{"topk_idx", Tensor(DType::i64, {0, top_k})},
                   {"topk_weights", Tensor(DType::f32, {0, top_k})},
                   {"tokens", bf16_rows({})}};
  }
  std::vector<float> weights = {0.1F, 0.2F, 0.3F, 0.4F};
  weights.resize(top_k);
  capture.ranks[0].inputs = {{"topk_idx", matrix_of(ids, DType::i64, top_k)},
                             {"topk_weights", matrix_of(weights, DType::f32, top_k)},
                             {"tokens", bf16_rows({7})}};
  return capture;
}

/// Each rank returns one row to a token of rank 0.
float combined(Index ranks_per_node, const std::vector<float>& row_of_rank) {
  const Index ranks = std::ssize(row_of_rank);
  std::vector<Index> ids;
  for (Index rank = ranks - 1; rank >= 0; --rank) ids.push_back(4 * rank);
  Capture capture = one_token(ranks, ranks_per_node, ids);
  for (Index rank = 0; rank < ranks; ++rank) {
    capture.ranks[rank].inputs["expert_tokens"] = bf16_rows({row_of_rank[rank], NAN});
    capture.ranks[rank].inputs["grad_recv_tokens"] = bf16_rows({row_of_rank[rank]});
  }
  const Tensor result = nccl_ep::combine(capture)[0].at("tokens").tensor;
  CHECK(nccl_ep::dispatch_backward(capture)[0].at("grad_tokens").tensor == result);
  return first_column(result.view()).at(0);
}

template <class T>
std::vector<T> values_of(const Expected& output) {
  const auto values = output.tensor.view().as<T>();
  return {values.begin(), values.end()};
}

TEST_CASE("a received row lists its local experts in ascending order, with their weights") {
  const Named<Expected> out = nccl_ep::dispatch(one_token(2, 2, {6, 1, 4, -1}))[1];
  CHECK(first_column(out.at("recv_tokens").tensor.view()) == std::vector<float>{7});
  CHECK(values_of<Index>(out.at("recv_topk_idx")) ==
        std::vector<Index>{0, 2, -1, -1, -1, -1, -1, -1});
  CHECK(values_of<float>(out.at("recv_topk_weights")) ==
        std::vector<float>{0.3F, 0.1F, 0, 0, 0, 0, 0, 0});
  CHECK(values_of<int>(out.at("expert_counts")) == std::vector{1, 0, 1, 0});
  CHECK(values_of<int>(out.at("recv_total")) == std::vector{1});
}

TEST_CASE("an id that a token repeats counts once") {
  const Named<Expected> out = nccl_ep::dispatch(one_token(1, 1, {3, 3}))[0];
  CHECK(values_of<Index>(out.at("recv_topk_idx")) == std::vector<Index>{3, -1, -1, -1});
  CHECK(values_of<int>(out.at("expert_counts")) == std::vector{0, 0, 0, 1});
}

TEST_CASE("combine rounds each other node's sum, and not its own node's") {
  CHECK(combined(2, {256, 1, -256, 0.5F}) == 1);
  CHECK(combined(4, {256, 1, -256, 0.5F}) == 1.5F);
}

TEST_CASE("combine takes ranks upwards within a node, and nodes downwards") {
  CHECK(combined(3, {0x1p24F, 1, -0x1p24F}) == 0);
  CHECK(combined(3, {0x1p24F, -0x1p24F, 1}) == 1);
  CHECK(combined(3, {1, 0x1p24F, -0x1p24F}) == 0);
  CHECK(combined(1, {0x1p24F, 1, -0x1p24F}) == 1);
}

TEST_CASE("a token that went nowhere comes back as +0") {
  Capture capture = one_token(1, 1, {-1, -1});
  capture.ranks[0].inputs["expert_tokens"] = bf16_rows({5});
  CHECK(nccl_ep::combine(capture)[0].at("tokens").tensor == bf16_rows({0}));
}

TEST_CASE("the gradient of combine copies a token's gradient to each of its rows") {
  Capture capture = one_token(3, 3, {9, 0, 1});
  for (RankCall& rank : capture.ranks) rank.inputs["grad_tokens"] = rank.inputs["tokens"];
  const auto out = nccl_ep::combine_backward(capture);
  CHECK(out[0].at("grad_expert_tokens").tensor == bf16_rows({7}));
  CHECK(out[1].at("grad_expert_tokens").tensor == bf16_rows({}));
  CHECK(out[2].at("grad_expert_tokens").tensor == bf16_rows({7}));
}

TEST_CASE("invalid inputs are refused with their cause") {
  Capture capture = one_token(2, 2, {1, 2});
  std::string cause;
  SUBCASE("an id past the experts") {
    capture = one_token(2, 2, {1, 8});
    cause = "rank 0, token 0, slot 1: there is no expert 8 among 8";
  }
  SUBCASE("too many rows") {
    capture.params["max_recv"] = Index{0};
    cause = "rank 0 receives 1 rows, but max_recv is 0";
  }
  SUBCASE("uneven experts") {
    capture.params["num_experts"] = Index{7};
    cause = "7 experts do not divide among 2 ranks";
  }
  SUBCASE("rows without ids") {
    capture.ranks[0].inputs["tokens"] = bf16_rows({1, 2});
    cause = "2 rows are given for 1 routed tokens";
  }
  SUBCASE("a missing input") {
    capture.ranks[1].inputs.erase("tokens");
    cause = "rank 1: the input \"tokens\" is missing";
  }
  CHECK(text(error_of([&] { nccl_ep::dispatch(capture); })) == has(cause));
}

/// Enough of safetensors for files that are known to be well formed.
Capture read_vector(const std::string& path) {
  const std::string bytes = read_file(path);
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), sizeof length);
  nlohmann::json header = nlohmann::json::parse(bytes.substr(8, length));
  const Named<std::string> about = header["__metadata__"];
  header.erase("__metadata__");
  Capture capture{about.at("op"), {}, std::vector<RankCall>(std::stoi(about.at("ranks")))};
  const auto params = nlohmann::json::parse(about.at("params"));
  for (const auto& [name, value] : params.items()) {
    capture.params[name] =
        value.is_string() ? Params::mapped_type(value.get<std::string>()) : value.get<Index>();
  }
  const Named<DType> dtypes = {
      {"BF16", DType::bf16}, {"F32", DType::f32}, {"I32", DType::i32}, {"I64", DType::i64}};
  for (const auto& [name, entry] : header.items()) {
    RankCall& rank = capture.ranks.at(std::stoi(name.substr(name.find('.') + 1)));
    const std::size_t start = 8 + length + entry["data_offsets"][0].get<std::size_t>();
    (name.starts_with("in.") ? rank.inputs : rank.outputs)[name.substr(name.rfind('.') + 1)] =
        Tensor({std::as_bytes(std::span(bytes)).data() + start, dtypes.at(entry["dtype"]),
                entry["shape"]});
  }
  return capture;
}

TEST_CASE("TokenSwitch's own outputs pass, and fail once a bit is flipped" * needs_shared()) {
  int files = 0;
  for (const auto& file : std::filesystem::directory_iterator(shared("vectors/nccl-ep"))) {
    CAPTURE(file.path());
    Capture capture = read_vector(file.path());
    CHECK(check(capture).first_difference.value_or("") == "");
    for (RankCall& rank : capture.ranks) {
      const auto bytes = rank.outputs.begin()->second.view().bytes();
      if (!bytes.empty()) bytes[0] ^= std::byte{1};
    }
    CHECK(check(capture).wrong > 0);
    ++files;
  }
  CHECK(files >= 4);
}

}  // namespace
}  // namespace tokenyard::test
