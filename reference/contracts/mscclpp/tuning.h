// How MSCCL++'s benchmark (python/mscclpp_benchmark/) chooses an algorithm and judges its result.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/params.h"
#include "core/view.h"

namespace tokenyard::reference::mscclpp {

struct TunedConfig {
  std::string algorithm;
  std::optional<Index> blocks = {};
  std::optional<Index> threads = {};
  bool symmetric_memory = false;
  std::optional<double> time_us = {};

  bool operator==(const TunedConfig&) const = default;
};

/// In a store, what is unset matches any machine.
struct Profile {
  std::optional<std::string> sku = {};
  std::optional<Index> scale = {};

  bool operator==(const Profile&) const = default;
};

/// By collective, and then by the least message size that an entry is for.
using Tunings = Named<std::map<Index, TunedConfig>>;

struct TunedConfigStore {
  /// In the order of the file, which breaks ties.
  std::vector<std::pair<Profile, Tunings>> profiles;

  /// Added at the end if it is new.
  Tunings& operator[](const Profile& profile);
};

/// "NVIDIA H100 80GB HBM3" is "H100".
std::string normalize_sku(std::string_view name);

struct Request {
  std::string collective;  ///< "allreduce" or "allgather"
  Index bytes = 0;
  Profile machine = {};  ///< Its name must be normalised already.
  bool symmetric_memory = false;
  bool has_nvls = false;
};

std::optional<TunedConfig> select_config(const TunedConfigStore& store, const Request& request);

/// What is selected if its algorithm exists, and otherwise the default. The default ignores the
/// rank count and the type, so it may be one that cannot run: ask `requirements`.
TunedConfig resolve_config(const TunedConfigStore& store, const Request& request);

struct Candidate {
  std::string algorithm;
  std::optional<Index> max_blocks;

  bool operator==(const Candidate&) const = default;
};

/// What the offline tuner tries, in order.
std::vector<Candidate> tuner_candidates(const Request& request);

}  // namespace tokenyard::reference::mscclpp
