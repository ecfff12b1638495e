#include "reference/contracts/mscclpp/tuning.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>

#include "reference/contracts/mscclpp/mscclpp.h"

namespace tokenyard::reference::mscclpp {
namespace {

constexpr Index small_bytes = 512 << 10;

}  // namespace

Tunings& TunedConfigStore::operator[](const Profile& profile) {
  const auto found = std::ranges::find(profiles, profile, &std::pair<Profile, Tunings>::first);
  return found != profiles.end() ? found->second : profiles.emplace_back(profile, Tunings{}).second;
}

std::string normalize_sku(std::string_view name) {
  const std::string upper = boost::to_upper_copy(std::string(name), std::locale::classic());
  for (const char* known : {"GB300", "GB200", "MI300X", "H100", "A100"}) {
    if (boost::contains(upper, known)) return known;
  }
  std::vector<std::string> words;
  boost::split(words, upper, !(boost::is_from_range('A', 'Z') || boost::is_from_range('0', '9')));
  std::erase(words, "");
  return words.empty() ? "UNKNOWN" : boost::join(words, "_");
}

std::optional<TunedConfig> select_config(const TunedConfigStore& store, const Request& request) {
  std::optional<TunedConfig> best;
  int max_stated = -1;
  for (const auto& [profile, tunings] : store.profiles) {
    const int stated = (profile.sku ? 1 : 0) + (profile.scale ? 1 : 0);
    const auto entries = tunings.find(request.collective);
    if (stated <= max_stated || (profile.sku && profile.sku != request.machine.sku) ||
        (profile.scale && profile.scale != request.machine.scale) || entries == tunings.end() ||
        entries->second.empty()) {
      continue;
    }
    const auto above = entries->second.upper_bound(request.bytes);
    best = (above == entries->second.begin() ? above : std::prev(above))->second;
    max_stated = stated;
  }
  return best;
}

TunedConfig resolve_config(const TunedConfigStore& store, const Request& request) {
  const std::string prefix = "default_" + request.collective + "_";
  const std::optional<TunedConfig> selected = select_config(store, request);
  if (selected && selected->algorithm.starts_with(prefix) &&
      std::ranges::count(algorithms(), selected->algorithm, &Algorithm::name) > 0) {
    return *selected;
  }
  std::string name = request.bytes <= small_bytes ? "packet" : "rsag_zero_copy";
  if (request.symmetric_memory && request.has_nvls) name = "nvls_zero_copy";
  if (request.collective == "allgather") name = "fullmesh2";
  return {.algorithm = prefix + name, .symmetric_memory = request.symmetric_memory};
}

std::vector<Candidate> tuner_candidates(const Request& request) {
  const std::string sku = request.machine.sku.value_or("");
  const bool unknown = sku.empty() || sku == "UNKNOWN";
  const bool amd = unknown || sku == "MI300X";
  const bool nvls =
      request.has_nvls && (unknown || sku == "H100" || sku == "GB200" || sku == "GB300");
  const bool small = request.bytes <= small_bytes;
  const bool medium = request.bytes <= 4 << 20;
  const std::array<std::pair<bool, Candidate>, 8> all = {{
      {nvls && request.symmetric_memory, {"default_allreduce_nvls_zero_copy", 32}},
      {nvls && small, {"default_allreduce_nvls_packet", 16}},
      {medium, {"default_allreduce_packet", 56}},
      {medium, {"default_allreduce_allpair_packet", 56}},
      {!small, {"default_allreduce_rsag_zero_copy", {}}},
      {!small, {"default_allreduce_rsag", {}}},
      {!small && amd, {"default_allreduce_fullmesh", 64}},
      {amd, {"default_allgather_fullmesh2", 64}},
  }};
  std::vector<Candidate> candidates;
  for (const auto& [applies, candidate] : all) {
    if (applies && candidate.algorithm.starts_with("default_" + request.collective + "_")) {
      candidates.push_back(candidate);
    }
  }
  return candidates;
}

}  // namespace tokenyard::reference::mscclpp
