#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/files/csv.h"
#include "tests/support/scenarios.h"

namespace tokenyard::test::measurement_test {
namespace {

std::vector<Measurement> read(const std::string& text, const std::optional<Topology>& own = {},
                              std::string* said = nullptr) {
  const TempFolder folder;
  std::set<std::string> warnings;
  auto rows = measurements_from({folder.write("m.csv", text)}, own, warnings);
  if (said != nullptr) *said = fmt::to_string(fmt::join(warnings, "\n"));
  return rows;
}

doctest::String refusal(const std::string& table) {
  return text(error_of([&] { read(table); }));
}

const std::string collectives = "system,ranks,library,collective,bytes,algorithm,time_us\n";
const std::string exchange =
    "system,nodes,ranks,nic_gbps,protocol,phase,tokens_per_rank,hidden,experts,top_k,routing,"
    "dtype\n";

TEST_CASE("a table is read the same from a spreadsheet's export") {
  const auto rows = read(
      "\xEF\xBB\xBFNote;Bytes; RANKS ;library;collective;system;id\r\n\r\n"
      "\"a;\"\"b\"\"\r\nc\";\"1_024\";16;NCCL;All_Gather;H100;Run A\r\n;;;;;;\r\n");
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].id == "Run A");
  CHECK(rows[0].collective.size.value == 1024);
  CHECK(rows[0].collective.kind == Collective::Kind::all_gather);
  CHECK(rows[0].scenario.cluster.nodes == 2);
  CHECK_FALSE(rows[0].time.has_value());
}

TEST_CASE("a row sets its NICs' speed and kind, its routing, and its benchmark's SMs") {
  const Scenario scenario =
      read(exchange +
           "b200,4,16,200,uccl-efa-normal,dispatch,8,7168,256,8,group-limited:4/8,fp8")[0]
          .scenario;
  const Nic nic = scenario.cluster.topology.nic.value_or(Nic{});
  CHECK(nic.bandwidth.value == 25e9);
  CHECK(nic.kind == "efa");
  CHECK(scenario.cluster.ranks_per_node == 4);
  CHECK(scenario.workload.routing.top_groups == 4);
  CHECK(scenario.workload.routing.groups == 8);
  CHECK(scenario.exchange.sms == 24);
}

TEST_CASE(
    "between semicolons a comma is a decimal sign, and a point before three digits is refused") {
  const std::string start =
      "sep=;\nsystem;ranks;library;collective;bytes;time_us\nh100;8;nccl;all_reduce;8;";
  CHECK(read(start + "28,5")[0].time.value_or(Seconds{}).value == near(28.5e-6));
  CHECK(read(start + "28.5")[0].time.value_or(Seconds{}).value == near(28.5e-6));
  CHECK(refusal(start + "1.234") == has("m.csv:3:26: between semicolons"));
}

TEST_CASE(
    "rows run on the user's topology under any name of its preset, and what is guessed is said") {
  const Topology own =
      topology_from(parse_document("{base: h100, nic: {bandwidth: 8 Gb/s}}", "t", ""));
  std::string said;
  const auto rows = read(
      "system,ranks,library,collective,bytes,nic_gbs\nh100-ib,16,nccl,all_reduce,8,1\n"
      "ours,11,nccl,all_reduce,8,1\nh100-efa,16,nccl,all_reduce,8,1",
      own, &said);
  CHECK(rows[0].scenario.cluster.topology.name == own.name);
  CHECK(rows[1].scenario.cluster.topology.name == own.name);
  CHECK(rows[2].scenario.cluster.topology.name == "h100-efa");
  for (const char* part : {"\"ours\" is no preset", "the rows of h100-efa run on that preset",
                           "\"nic_gbs\" is not read", "11 nodes of 1 GPU"}) {
    CHECK(text(said) == has(part));
  }
}

TEST_CASE("a bad table is refused at its place") {
  CHECK(refusal("") == has("m.csv: the file is empty"));
  CHECK(refusal("a,b\n1,2") == has("none of the headings protocol, collective and kernel"));
  CHECK(refusal("collective,system\n") == has("needs the column \"ranks\""));
  CHECK(refusal("ranks,Ranks\n") == has("m.csv:1:7: the column \"ranks\" is repeated"));
  CHECK(refusal(collectives) == has("has no rows"));
  CHECK(refusal(collectives + "h100,8,nccl") ==
        has("m.csv:2:1: this row has 3 cells, and the headings 7"));
  CHECK(refusal(collectives + "h100") == has("this row has 1 cell, and"));
  CHECK(refusal(collectives + "h100,\"8") == has("m.csv:2:6: this quote is never closed"));
  CHECK(refusal(collectives + "h10,8,nccl,all_reduce,8,,1") ==
        has("m.csv:2:1: unknown topology \"h10\""));
  CHECK(refusal(collectives + "h100,8,nccl,all_reduce,,,1") ==
        has("m.csv:2:1: this row has no bytes"));
  CHECK(refusal(collectives + "h100,8,nccl,all_reduce,8,,-1") ==
        has("m.csv:2:27: time_us must be from"));
  CHECK(refusal(collectives + "h100,9000,nccl,all_reduce,8,,1") ==
        has("ranks must be from 1 to 8192"));
  CHECK(refusal(collectives + "h100,8,sglang,all_gather,8,,1") ==
        has("sglang has only all_reduce"));
  CHECK(refusal(collectives + "a100,8,nccl,all_reduce,8,nvls,1") ==
        has("m.csv:2:1: unknown NCCL algorithm"));
  CHECK(refusal(collectives + "h100,8,mscclpp,all_to_all,8,kernel9,1") ==
        has("unknown MSCCL++ algorithm"));
  CHECK(refusal(exchange + "h100,1,16,0,pplx,combine,8,64,64,8,uniform,bf16") ==
        has("ranks is 16, but 1 node of 8 GPUs make 8"));
  CHECK(refusal(exchange + "h100,1,8,0,pplx,prepare,8,64,64,8,uniform,none") ==
        has("pplx does not have"));
  CHECK(refusal(exchange + "h100,1,8,0,pplx,combine,8,64,64,8,zipf,bf16") ==
        has("routing must be like"));
  CHECK(refusal(exchange + "h100,1,8,0,pplx,combine,8,64,4,8,uniform,bf16") ==
        has("cannot pick 8 of 4"));
}

TEST_CASE("a user's text stays text in a cell") {
  CHECK(csv_cell("m1") == "m1");
  CHECK(csv_cell("=SUM(A1,\"x\")") == "\"'=SUM(A1,\"\"x\"\")\"");
}

}  // namespace
}  // namespace tokenyard::test::measurement_test
