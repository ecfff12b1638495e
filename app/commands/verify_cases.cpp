// Which cases a run of `verify` has.
#include <algorithm>
#include <boost/algorithm/string/split.hpp>

#include "app/commands/verify.h"
#include "app/files/fields.h"
#include "app/files/output.h"
#include "app/formats/scenario.h"
#include "core/require.h"
#include "oracle/case_generators.h"
#include "reference/contracts/contract.h"

namespace tokenyard::app {
namespace {

/// A model's experts are narrowed until a layer has about so many weights in each matrix.
constexpr Index most_weights = 1 << 24;

oracle::OwnShape shape_of_model(const Node& name) {
  InputFiles inputs;
  Warnings unused;
  const sim::Model model = read_model(name, false, inputs, unused);
  const Index width =
      std::max<Index>(most_weights / (model.experts * model.hidden_size) / 8 * 8, 8);
  return {oracle::OwnShape().tokens, model.hidden_size, model.experts, model.top_k,
          std::min(width, model.expert_intermediate)};
}

/// A model, sizes, or both, with commas between.
oracle::OwnShape read_shape(const std::string& text, Index ranks) {
  using oracle::OwnShape;
  const std::vector<Choice<std::pair<Index OwnShape::*, Index>>> sizes = {
      {"tokens", {&OwnShape::tokens, 1 << 20}},
      {"hidden", {&OwnShape::hidden, 1 << 20}},
      {"experts", {&OwnShape::experts, 1 << 16}},
      {"top_k", {&OwnShape::top_k, 256}},
      {"intermediate", {&OwnShape::intermediate, 1 << 20}}};
  const Location place{"--shape " + quote(text)};
  std::vector<std::string> parts;
  boost::split(parts, text, [](char letter) { return letter == ','; });
  OwnShape shape;
  const auto check = [&](bool holds, const std::string& cause) {
    if (!holds) throw InputError(place, cause);
  };
  for (const std::string& part : parts) {
    const std::size_t sign = part.find('=');
    if (sign == std::string::npos) {
      check(&part == parts.data(), "a model must come first");
      shape = shape_of_model({place, "", part});
      continue;
    }
    const std::string name = part.substr(0, sign);
    const auto [member, most] =
        at_place(place, [&] { return find_named(sizes, name, "size").value; });
    const Node value{place, "", part.substr(sign + 1)};
    shape.*member = Field(value, name).integer(1, most);
  }
  check(shape.experts % ranks == 0,
        fmt::format("{} experts do not divide among {} ranks", shape.experts, ranks));
  check(shape.top_k <= shape.experts,
        fmt::format("top-{} cannot be chosen from {} experts", shape.top_k, shape.experts));
  check(shape.tokens * shape.top_k * ranks <= 1 << 26, "it has more than 2^26 slots in all");
  return shape;
}

/// Notes which of the `parts` it has met.
bool has_any(const std::string& name, const std::vector<std::string>& parts,
             std::set<std::string>& unmatched) {
  const auto is_in_name = [&](const std::string& part) {
    return name.find(part) != std::string::npos;
  };
  std::erase_if(unmatched, is_in_name);
  return std::ranges::any_of(parts, is_in_name);
}

}  // namespace

std::set<std::string> contracts_of(const std::vector<std::string>& operations) {
  std::set<std::string> all;
  for (const std::string& name : operations) {
    find_named(reference::operations(), name, "operation");
    all.insert(name.substr(0, name.find('.')));
  }
  return all;
}

void check_request(const VerifyRequest& request, Index ranks) {
  require(ranks <= max_verify_ranks, "verify runs on 1 to {} ranks, not {}", max_verify_ranks,
          ranks);
  require(ranks % request.ranks_per_node.value_or(1) == 0, "{} ranks do not make whole nodes of {}",
          ranks, request.ranks_per_node.value_or(0));
  std::set<std::string> contracts;
  for (const oracle::Variant& variant : oracle::variants()) contracts.insert(variant.contract());
  if (!request.contract.empty() && !contracts.contains(request.contract)) {
    throw InputError(
        unknown_name("contract", request.contract, {contracts.begin(), contracts.end()}));
  }
  for (const std::string& text : request.shapes) read_shape(text, ranks);
  check_outputs({request.junit}, {request.replay, request.backend});
}

std::vector<oracle::TestCase> planned_cases(const VerifyRequest& request, Index ranks,
                                            const std::vector<std::string>& operations,
                                            const Params& stated) {
  check_request(request, ranks);
  const std::set<std::string> served =
      request.contract.empty() ? contracts_of(operations) : std::set{request.contract};
  oracle::SuiteSetting setting{
      .ranks = ranks, .seed = request.seed, .is_long = request.is_long, .stated = stated};
  for (const std::string& text : request.shapes) setting.shapes.push_back(read_shape(text, ranks));
  std::set<std::string> unmatched(request.only.begin(), request.only.end());
  unmatched.insert(request.skip.begin(), request.skip.end());
  std::vector<oracle::TestCase> all;
  for (const oracle::Variant& variant : oracle::variants()) {
    if (!request.contract.empty() && variant.contract() != request.contract) continue;
    setting.wants = [&](const std::string& own) {
      const std::string name = variant.name + "/" + own;
      const bool is_asked = has_any(name, request.only, unmatched) || request.only.empty();
      return !has_any(name, request.skip, unmatched) && is_asked &&
             served.contains(variant.contract());
    };
    setting.has_extremes = true;
    for (Index size = ranks; size > 0; --size) {
      const Index wanted = variant.sums_by_node ? request.ranks_per_node.value_or(size) : ranks;
      if (ranks % size != 0 || size != wanted) continue;
      setting.ranks_per_node = size;
      std::ranges::move(cases_of(variant, setting), std::back_inserter(all));
      setting.has_extremes = false;
    }
  }
  if (!unmatched.empty()) {
    throw InputError(fmt::format("no case has {} in its name{}", quote(*unmatched.begin()),
                                 request.is_long ? "" : "; some need --long"));
  }
  return all;
}

}  // namespace tokenyard::app
