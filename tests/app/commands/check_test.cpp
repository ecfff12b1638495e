#include <fmt/format.h>

#include <cstring>
#include <filesystem>

#include "app/formats/capture.h"
#include "tests/support/captures.h"

namespace tokenyard::test::check_test {
namespace {

Outcome run_check(Words words) {
  words.insert(words.begin(), {PROGRAM, "check"});
  return run_command(words);
}

Capture two_ranks() {
  return call_of(
      "deepep.v1_dispatch", 2, {{"num_experts", 2}},
      {{"topk_idx", {table(DType::i64, 1, {1})}}, {"x", {bf16_rows({1}, 16), bf16_rows({2}, 16)}}});
}

struct Files : TempFolder {
  std::string put(const std::string& name, const Capture& capture) const {
    write_capture(path() + "/" + name, capture);
    return path() + "/" + name;
  }

  /// With the common tensors.
  std::string put_rank(const std::string& name, Capture capture, Index rank) const {
    capture.ranks[1 - rank] = {};
    return put(name, capture);
  }

  std::string put_raw(const std::string& header, std::size_t data_bytes) const {
    std::string bytes(8, '\0');
    const std::uint64_t length = header.size();
    std::memcpy(bytes.data(), &length, 8);
    return write("raw", bytes + header + std::string(data_bytes, '\0'));
  }
};

TEST_CASE("check passes a right capture, and names the first wrong value of a wrong one") {
  const Files files;
  Capture capture = answered(two_ranks());
  const std::string right = files.put("right", capture);
  const Outcome passed = run_check({right});
  CHECK(passed.status == 0);
  CHECK(passed.out == "pass " + right + ": deepep.v1_dispatch on 2 ranks; 34 values exact\n");
  CHECK(passed.err.empty());

  set(output(capture, "recv_x", 1), 19, 2.0625F);
  const Outcome failed = run_check({right, files.put("wrong", capture), right});
  CHECK(failed.status == 1);
  CHECK(text(failed.out) == has("rank 1, recv_x, row 1, column 3: expected 2 (0x4000), got 2.0625 "
                                "(0x4004), 4 ULPs apart"));
  CHECK(failed.out.ends_with("2 passed, 1 failed\n"));
  const Outcome mixed = run_check({"missing", files.path() + "/wrong", right});
  CHECK(mixed.status == 2);
  CHECK(mixed.out.ends_with("1 passed, 1 failed, 1 refused\n"));
}

TEST_CASE("in a capture of large tensors, the first wrong value is still the one named") {
  const Files files;
  const Tensor x = noise(DType::bf16, {1100, 4096}, 1);
  Floats both_experts(2200);
  for (std::size_t i = 1; i < both_experts.size(); i += 2) both_experts[i] = 1;
  Capture capture =
      answered(call_of("deepep.v1_dispatch", 2, {{"num_experts", 2}},
                       {{"topk_idx", {table(DType::i64, 2, both_experts)}}, {"x", {x}}}));
  // Its 36 MB are streamed past the caches, and its tensors are mapped from the file.
  for (const Index half : {0, 1}) {
    CHECK(Tensor(output(capture, "recv_x", 1).view().slice(1100 * half, 1100)) == x);
  }
  const std::string right = files.put("right", capture);
  CHECK(run_check({right}).status == 0);

  Capture read = read_capture({right});
  for (const Index row : {2199, 1500, 700}) set(output(read, "recv_x", 1), row * 4096 + 5, 99);
  for (int time = 0; time < 2; ++time) {
    CHECK(difference(read) == has("row 700, column 5"));
    CHECK(check(read).wrong == 3);
  }
  CHECK(run_check({right}).status == 0);
}

TEST_CASE("the files of the ranks make one capture, in any order") {
  const Files files;
  Capture capture = answered(two_ranks());
  const std::string first = files.put_rank("0", capture, 0);
  const std::string second = files.put_rank("1", capture, 1);
  CHECK(text(run_check({second, first}).out) ==
        has(" and 1 more file: deepep.v1_dispatch on 2 ranks; 34 values"));
  CHECK(run_check({first, second, first, second}).out.ends_with("2 passed, 0 failed\n"));
  CHECK(run_check({first}).err == first + ": rank 1: the input \"x\" is missing\n");
  set(capture.common.inputs["topk_idx"], 0, 0);
  CHECK(text(run_check({first, files.put_rank("1", capture, 1)}).err) ==
        has("differs from that of an earlier file"));
  capture.params["num_experts"] = 4;
  CHECK(run_check({first, files.put_rank("1", capture, 1)}).status == 2);
}

TEST_CASE("what a capture has in vain, or lacks on one rank, is warned of") {
  Capture capture = answered(two_ranks());
  capture.params["expert_alignement"] = 4;
  capture.common.inputs["top_weights"] = {};
  capture.ranks[1].outputs.erase("recv_x");
  CHECK(check(capture).warnings ==
        Words{"the input \"top_weights\" plays no part in this call",
              "the parameter \"expert_alignement\" plays no part in this call",
              "rank 1 lacks the output \"recv_x\", so it went unchecked there"});
}

TEST_CASE("golden files are written from inputs alone, whole or not at all") {
  const Files files;
  const std::string inputs = files.put("inputs", two_ranks());
  const std::string golden = files.path() + "/golden";
  CHECK(run_check({inputs}).status == 2);
  CHECK(run_check({inputs, "--write-expected", golden}).status == 0);
  CHECK(outputs(read_capture({golden}), "recv_x")[1] == bf16_rows({1, 2}, 16));
  const std::string before = read_file(golden);

  Capture wrong = answered(two_ranks());
  set(output(wrong, "recv_x", 1), 0, 5);
  CHECK(run_check({"--write-expected", golden, files.put("wrong", wrong)}).status == 1);
  wrong.params["num_experts"] = 3;
  CHECK(run_check({"--write-expected", golden, files.put("wrong", wrong)}).status == 2);
  CHECK(text(run_check({"--write-expected", golden, golden}).err) ==
        has("would replace another file of the command"));
  CHECK(text(run_check({"--write-expected", golden, inputs, inputs}).err) ==
        has("the files of one call"));
  CHECK(text(run_check({"--write-expected", files.path(), inputs}).err) ==
        has("not a regular file"));
  // A limit of no bytes on the size of a file stands in for a full disk.
  CHECK(run_command({"sh", "-c",
                     R"(trap '' XFSZ; ulimit -f 0; exec "$0" check --write-expected "$1" "$2")",
                     PROGRAM, golden, inputs})
            .status == 2);
  CHECK(read_file(golden) == before);
  CHECK(std::distance(std::filesystem::directory_iterator(files.path()), {}) == 3);
}

TEST_CASE("every sample is read as it was written") {
  const Files files;
  for (const Capture& call : sample_calls()) {
    const Capture written = answered(call);
    const Capture read = read_capture({files.put("sample", written)});
    // For scripts/fuzz to start from.
    if (const char* seeds = std::getenv("TOKENYARD_SEEDS"))
      write_capture(fmt::format("{}/sample-{}", seeds, &call - sample_calls().data()), written);
    CHECK(read.params == written.params);
    CHECK(read.common.outputs == written.common.outputs);
    CHECK(read.ranks.back().inputs == written.ranks.back().inputs);
    CHECK(difference(read) == "none");
  }
}

TEST_CASE("a file that is cut off anywhere is refused") {
  const Files files;
  const std::string whole = read_file(files.put("whole", answered(two_ranks())));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THROWS_AS(read_capture({files.write("cut", whole.substr(0, size))}), InputError);
  }
}

TEST_CASE("a header that lies is refused with the cause") {
  const Files files;
  const auto cause = [&](const std::string& tensors, std::size_t bytes,
                         const std::string& ranks = "2", const std::string& params = "{}",
                         const std::string& version = "1") {
    const std::string metadata = R"({"__metadata__": {"format": "tokenyard-capture/)" + version +
                                 R"(", "op": "x", "ranks": ")" + ranks + R"(", "params": ")" +
                                 params + "\"}";
    return text(error_of([&] { read_capture({files.put_raw(metadata + tensors + "}", bytes)}); }));
  };
  const auto entry = [](const std::string& name, const std::string& shape,
                        const std::string& offsets, const std::string& type = "U8") {
    return ", \"" + name + R"(": {"dtype": ")" + type + R"(", "shape": [)" + shape +
           R"(], "data_offsets": [)" + offsets + "]}";
  };
  CHECK(cause(entry("in.x", "4", "0, 4"), 4, "2", R"({\"limit\": Infinity, \"clamp\": null})") ==
        "no error");
  CHECK(cause(entry("in.x", "4", "0, 4"), 3) == has("cut off"));
  CHECK(cause(entry("in.x", "4", "0, 4"), 5) == has("1 bytes at the end belong to no tensor"));
  CHECK(cause(entry("in.x", "5", "0, 4"), 4) == has("lie 5 bytes apart"));
  CHECK(cause(entry("in.x", "-4", "0, 4"), 4) == has("\"shape\" must be a list of whole numbers"));
  CHECK(cause(entry("in.x", "4294967296, 4294967296", "0, 0"), 0) == has("too large"));
  CHECK(cause(entry("in.x", "4", "0, 4", "U7"), 4) == has("unknown type \"U7\""));
  CHECK(cause(entry("in.x", "4", "0, 4") + entry("in.y", "2", "2, 4"), 4) == has("overlaps"));
  CHECK(cause(entry("in.x", "4", "0, 4") + entry("in.x", "4", "0, 4"), 4) ==
        has("has the key \"in.x\" twice"));
  CHECK(cause(entry("in.2.x", "4", "0, 4"), 4) == has("does not name a rank from 0 to 1"));
  CHECK(cause(entry("x", "4", "0, 4"), 4) == has("starts with neither"));
  CHECK(cause("", 0, "99999999999") == has("from 1 to 4096"));
  CHECK(cause("", 0, "2", "[]") == has("must be a JSON object"));
  CHECK(cause("", 0, "2", std::string(100, '[')) == has("nested more than 64 deep"));
  CHECK(cause("", 0, "2", "{}", "2") == has("this tokenyard reads \"tokenyard-capture/1\""));
}

TEST_CASE("a small capture that asks for huge outputs is refused") {
  Capture capture = call_of("deepep.ll_dispatch", 2048,
                            {{"num_experts", 65536}, {"max_tokens", 1 << 20}, {"use_fp8", false}},
                            {{"topk_idx", {table(DType::i64, 1, {})}}, {"x", {bf16_rows({})}}});
  CHECK(refusal(capture) == has("of memory, and this process may use"));
}

TEST_CASE("so is one whose working values would be huge") {
  constexpr Index many = 1 << 20;
  const auto zeros = [](DType dtype, const Shape& shape) { return Tensors{Tensor(dtype, shape)}; };
  CHECK(refusal(call_of("mindspeed.grouped_matmul", 1, {},
                        {{"x", zeros(DType::bf16, {many, 1})},
                         {"weight", zeros(DType::bf16, {1, 1, many})},
                         {"group_list", {list(DType::i64, {many})}}})) ==
        has("the product would take"));
  CHECK(refusal(call_of(
            "routing.eplb", 1,
            {{"num_replicas", 16384}, {"num_groups", 1}, {"num_nodes", 1}, {"num_gpus", 1}},
            {{"weight", zeros(DType::u8, {16 * many, 1})}})) == has("the placements would take"));
  CHECK(refusal(call_of("deepep.layout", 4096, {{"num_experts", 4096}},
                        {{"topk_idx", zeros(DType::i64, {many, 8})}})) ==
        has("the routing would take"));
}

TEST_CASE("an output is given with a rank or without, not both") {
  Capture capture = answered(sample_calls()[0]);
  capture.common.outputs = capture.ranks[0].outputs;
  CHECK(text(error_of([&] { check(capture); })) == has("both with and without a rank"));
}

}  // namespace
}  // namespace tokenyard::test::check_test
