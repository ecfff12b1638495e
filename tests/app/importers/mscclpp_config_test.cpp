#include "app/importers/mscclpp_config.h"

#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace tokenyard::test::mscclpp_config_test {
namespace {

using namespace mscclpp;
using nlohmann::json;

const std::string written = R"({
  "version": 1,
  "profiles": [
    {
      "sku": "H100",
      "collectives": {
        "allgather": [],
        "allreduce": [
          {"message_size": 64, "algorithm": "default_allreduce_rsag", "nblocks": 8, "time_us": 7.0},
          {"message_size": 4096, "algorithm": "caf\u00e9 \"x\"", "symmetric_memory": true}
        ]
      }
    },
    {
      "scale": 8,
      "collectives": {
        "allreduce": [
          {"message_size": 1, "algorithm": "default_allreduce_fullmesh"}
        ]
      }
    }
  ]
}
)";

TEST_CASE("a tuned config is written as it was read") {
  CHECK(tuned_config_text(parse_tuned_config(written, "f")) == written);
  CHECK(tuned_config_text({}) == "{\n  \"version\": 1,\n  \"profiles\": []\n}\n");
}

TEST_CASE("lookup takes the largest size not above the message, and else the default") {
  TunedConfigStore store = parse_tuned_config(written, "f");
  const auto chosen = [&](Index bytes, const std::string& device, Index scale) {
    return resolve_config(store, {"allreduce", bytes, {normalize_sku(device), scale}}).algorithm;
  };
  CHECK(chosen(1, "NVIDIA H100 80GB", 8) == "default_allreduce_rsag");
  CHECK(chosen(4095, "h100", 8) == "default_allreduce_rsag");
  CHECK(chosen(4096, "h100", 8) ==
        "default_allreduce_packet");  // No such algorithm, and no second try.
  CHECK(chosen(4096, "NVIDIA H200", 8) == "default_allreduce_fullmesh");
  CHECK(chosen(1 << 20, "NVIDIA H200", 4) == "default_allreduce_rsag_zero_copy");
  store[{"H100", 8}]["allreduce"][99] = {"default_allreduce_nvls_packet"};
  CHECK(chosen(1, "H100", 8) == "default_allreduce_nvls_packet");
}

TEST_CASE("a bad tuned config is refused with the way to the value") {
  const auto cause = [](const std::string& entry) {
    return error_of([&] {
      parse_tuned_config(R"({"profiles": [{"collectives": {"allreduce": [)" + entry + "]}}]}",
                         "f.json");
    });
  };
  CHECK(cause(R"({"message_size": "6.5", "algorithm": "a"})") ==
        "f.json: profiles[0].collectives.allreduce[0].message_size must be a whole number, not "
        "\"6.5\"");
  CHECK(text(cause(R"({"message_size": 6})")) == has("algorithm is missing"));
  CHECK(text(cause("{")) == has("not valid JSON: parse error at line 1, column"));
}

TEST_CASE("the tuner's candidates") {
  CHECK(tuner_candidates({"allreduce", 1 << 23, {"MI300X"}}) ==
        std::vector<Candidate>{{"default_allreduce_rsag_zero_copy", {}},
                               {"default_allreduce_rsag", {}},
                               {"default_allreduce_fullmesh", 64}});
  CHECK(tuner_candidates({"allgather", 1, {"H100"}}).empty());
}

json table(const std::string& name) {
  json whole = json::parse(read_file(shared("vectors/mscclpp/" + name + ".json")));
  REQUIRE(whole.at("cases").size() > 5);
  return whole;
}

template <class T>
std::optional<T> unless_null(const json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

mscclpp::Request request_of(const json& one) {
  return {one["collective"],
          one["message_size"],
          {unless_null<std::string>(one.value("sku", json())),
           unless_null<Index>(one.value("scale", json()))},
          one["symmetric_memory"],
          one["nvls"]};
}

std::optional<TunedConfig> config_of(const json& one) {
  if (one.is_null()) return std::nullopt;
  return TunedConfig{one["algorithm"], unless_null<Index>(one["nblocks"]),
                     unless_null<Index>(one["nthreads"]), one["symmetric_memory"],
                     unless_null<double>(one["time_us"])};
}

TEST_CASE("tuned configs load, resolve and are written as upstream's" * needs_shared()) {
  const json loads = table("config_load");
  for (const json& one : loads["cases"]) {
    json raised;
    try {
      parse_tuned_config(one["payload"].dump(), "f");
    } catch (const TunedConfigError& error) {
      raised = error.python_error();
    }
    CHECK_MESSAGE(raised == one["error"], one.dump());
  }
  const json lookups = table("config_lookup");
  const TunedConfigStore store = parse_tuned_config(lookups["store"].dump(), "f");
  CHECK(tuned_config_text(store) == lookups["written"].get<std::string>());
  for (const json& one : lookups["cases"]) {
    CHECK_MESSAGE(select_config(store, request_of(one)) == config_of(one["selected"]), one.dump());
    CHECK_MESSAGE(resolve_config(store, request_of(one)) == config_of(one["resolved"]), one.dump());
  }
  const json defaults = table("default_choice");
  for (const json& one : defaults["cases"]) {
    CHECK_MESSAGE(resolve_config({}, request_of(one)) == config_of(one["resolved"]), one.dump());
  }
  const json names = table("sku_names");
  for (const json& one : names["cases"])
    CHECK(normalize_sku(one["name"].get<std::string>()) == one["sku"].get<std::string>());
}

TEST_CASE("the tuner's candidates are upstream's" * needs_shared()) {
  const json candidates = table("tuner_candidates");
  for (const json& one : candidates["cases"]) {
    std::vector<Candidate> right;
    for (const json& pair : one["candidates"])
      right.push_back({pair[0], unless_null<Index>(pair[1])});
    CHECK_MESSAGE(tuner_candidates(request_of(one)) == right, one.dump());
  }
}

}  // namespace
}  // namespace tokenyard::test::mscclpp_config_test
