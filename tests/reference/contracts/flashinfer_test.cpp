#include <numeric>

#include "tests/support/captures.h"

namespace tokenyard::test::flashinfer_test {
namespace {

using enum DType;

const Params sizes = {{"max_token_count_per_rank", 3}, {"expert_count", 8}, {"top_k", 3}};
const Floats ids_of_rank_0 = {5, 1, 6, 2, 3, 0, 8, 7, 4};
const Floats ids_of_rank_1 = {-1, 4, 5, 6, 0, 8};

Capture prepared() {
  Capture capture =
      call_of("flashinfer-mnnvl.prepare", 2, sizes,
              {{"expert_ids", {table(i32, 3, ids_of_rank_0), table(i32, 3, ids_of_rank_1)}},
               {"scales", {table(f32, 3, ids_of_rank_0), table(f32, 3, ids_of_rank_1)}},
               {"expert_statics", {list(i32, Floats(8, 1)), list(i32, Floats(8, 2))}}});
  capture.params["slot_count"] = 8;
  return answered(capture);
}

TEST_CASE("prepare sends a token once to a rank, and sends -1 to rank 0") {
  const Capture out = prepared();
  CHECK(values(out, "send_cumsum") == Floats{2, 4});
  CHECK(values(out, "send_indices", 0, 4) == Floats{0, 1, 0, 2});
  CHECK(values(out, "backward_indices", 0, 4) == Floats{1, 3, 0, 7});
  CHECK(values(out, "backward_indices", 1, 4) == Floats{0, 4, 1, 3});
  CHECK(values(out, "recv_cumsum") == Floats{2, 4});
  CHECK(values(out, "local_expert_ids", 0, 15) ==
        Floats{8, 1, 8, 2, 3, 0, -1, 8, 8, 8, 0, 8, 8, 8, 8});
  CHECK(values(out, "local_scales", 1, 3) == Floats{5, 1, 6});
  CHECK(values(out, "gathered_expert_statics", 1, 9) == Floats{1, 1, 1, 1, 1, 1, 1, 1, 2});
}

TEST_CASE("a sender's order is free, but its lists and the receiver's rows must share it") {
  Capture out = prepared();
  swap_rows(output(out, "send_indices"), 2, 3, 9);
  CHECK(difference(out) == has("backward_indices"));
  swap_rows(output(out, "backward_indices"), 2, 3, 9);
  CHECK(difference(out) == has("rank 1, local_expert_ids"));
  for (const char* name : {"local_expert_ids", "local_scales"})
    swap_rows(output(out, name, 1), 0, 1, 6);
  set(output(out, "local_scales", 1), 0, 99);  // Not this rank's slot.
  set(output(out, "send_indices"), 8, 99);     // In the tail.
  CHECK(difference(out) == "none");
  Capture one_sender = out;
  one_sender.ranks[1].outputs.clear();
  CHECK(difference(one_sender) == "none");
  for (RankCall& rank : out.ranks)
    std::erase_if(rank.outputs, [](const auto& entry) { return entry.first.ends_with("indices"); });
  CHECK(difference(out) == "none");
  for (const char* name : {"local_expert_ids", "local_scales"})
    swap_rows(output(out, name, 1), 1, 2, 6);
  CHECK(difference(out) != "none");
}

TEST_CASE("the path with an all-gather floors -1 to no rank, and masks no id") {
  Floats all = ids_of_rank_0;
  all.insert(all.end(), ids_of_rank_1.begin(), ids_of_rank_1.end());
  const Capture targets =
      answered(call_of("flashinfer-mnnvl.target_rank", 1, {{"expert_count", 8}, {"ep_size", 2}},
                       {{"token_selected_experts", {table(i32, 3, all)}}}));
  CHECK(values(targets, "target_rank_ids", 0, 10) == Floats{1, 0, 1, 0, 0, 0, 2, 1, 1, -1});
  const Capture indices =
      answered(call_of("flashinfer-mnnvl.prepare_indices", 2, sizes,
                       {{"gathered_target_rank_ids", outputs(targets, "target_rank_ids")},
                        {"token_count_cumsum", {list(i32, {3, 5})}}}));
  CHECK(values(indices, "send_cumsum", 1) == Floats{1, 3});
  CHECK(values(indices, "backward_indices", 1, 4) == Floats{4, 1, 3, -1});
  CHECK(values(indices, "local_gather_indices", 0) == Floats{0, 1, 4, -1, -1, -1});
  const Capture local =
      answered(call_of("flashinfer-mnnvl.local_gather", 2, sizes,
                       {{"gathered_expert_ids", {table(i32, 3, all)}},
                        {"gathered_scales", {table(f32, 3, all)}},
                        {"recv_cumsum", outputs(indices, "recv_cumsum")},
                        {"local_gather_indices", outputs(indices, "local_gather_indices")}}));
  CHECK(values(local, "local_expert_ids", 0, 10) == Floats{5, 1, 6, 2, 3, 0, 6, 0, 8, 8});
  CHECK(values(local, "local_scales", 0, 10) == Floats{5, 1, 6, 2, 3, 0, 6, 0, 8, 0});
}

TEST_CASE("comm copies the listed rows, and refuses lists that cannot be followed") {
  Capture capture = call_of("flashinfer-mnnvl.comm", 1, {},
                            {{"input", {bf16_rows({1, 2})}},
                             {"output", {bf16_rows({7, 8, 9})}},
                             {"send_cumsum", {list(i32, {2})}},
                             {"send_indices", {list(i32, {1, 1})}},
                             {"recv_cumsum", {list(i32, {2})}},
                             {"recv_indices", {list(i32, {2, 0})}}});
  CHECK(outputs(answered(capture), "output")[0] == bf16_rows({2, 8, 2}));
  const auto with = [&](const std::string& name, const Floats& entries) {
    Capture changed = capture;
    changed.common.inputs[name] = list(i32, entries);
    return refusal(changed);
  };
  CHECK(with("recv_indices", {2, 2}) == has("row 2 is written twice"));
  CHECK(with("send_indices", {0, 2}) ==
        has("element 1 of \"send_indices\" is 2, but there are 2 rows"));
  CHECK(with("recv_cumsum", {1}) == has("sends 2 rows to rank 0, which expects 1"));
  CHECK(with("send_cumsum", {3}) == has("ends at 3, but there are only 2"));
}

TEST_CASE("alltoallv fills the received rows, and may leave anything after them") {
  const Capture plan = prepared();
  Named<Tensors> inputs = {{"x", {bf16_rows({1, 2, 3}), bf16_rows({4, 5})}}};
  for (const char* name : {"send_cumsum", "send_indices", "recv_cumsum", "recv_indices"})
    inputs[name] = outputs(plan, name);
  Capture out =
      answered(call_of("flashinfer-mnnvl.alltoallv", 2, {{"max_token_count_per_rank", 3}}, inputs));
  output(out, "output", 1) = bf16_rows({1, 3, 4, 5, 77, 77});
  CHECK(difference(out) == "none");
}

/// One token, whose slots get these values.
Capture slots_summed(const Floats& slots) {
  Floats rows(slots.size());
  std::iota(rows.begin(), rows.end(), 0.0F);
  const Tensors count = {list(i32, {static_cast<float>(slots.size())})};
  return answered(call_of("flashinfer-mnnvl.combine", 1,
                          {{"top_k", std::ssize(slots)}, {"token_counts", std::vector<Index>{1}}},
                          {{"x", {bf16_rows(slots)}},
                           {"send_cumsum", count},
                           {"recv_cumsum", count},
                           {"backward_indices", {list(i32, rows)}},
                           {"recv_indices", {list(i32, rows)}}}));
}

TEST_CASE("combine adds slots in order up to top-4, and with four accumulators past that") {
  const Capture four = slots_summed({0x1p24F, 1, -0x1p24F, 1});
  CHECK(values(four, "output").at(0) == 1);
  CHECK(check(four).bounded == 0);
  const Capture five = slots_summed({0x1p24F, 1, 0, 0, -0x1p24F});
  CHECK(values(five, "output").at(0) == 1);
  CHECK(check(five).bounded == 8);
}

}  // namespace
}  // namespace tokenyard::test::flashinfer_test
