#include "oracle/description.h"

#include <set>

namespace tokenyard::oracle {

Params description_of(const TestCase& test_case) {
  Params params = params_of(test_case);
  const std::vector<Index> homes = stated_or(params, "expert_rank", std::vector<Index>{});
  Named<bool> flags = {
      {"overlaps", test_case.overlaps && test_case.rounds.size() > 1},
      {"strided", test_case.has("strided")},
      {"any_placement", test_case.has("shuffled-experts") || test_case.has("uneven-experts")},
      {"odd_weights", test_case.has("odd-weights")},
      {"repeated_ids", false}};
  std::set<Index> handles;
  for (const Round& round : test_case.rounds) {
    handles.insert(round.handle);
    flags["non_finite"] |= round.values == Values::edges || round.values == Values::nans;
  }
  Index fewest = test_case.max_tokens;
  for (const Index handle : handles) {
    std::set<Index> receivers;
    for (Index rank = 0; rank < test_case.ranks; ++rank) {
      const std::vector<Index>& ids = test_case.ids[handle][rank];
      fewest = std::min(fewest, test_case.tokens(handle, rank));
      flags["uneven_batches"] |= ids.size() != test_case.ids[handle][0].size();
      flags["unused_ids"] |= std::ranges::count(ids, -1) > 0;
      for (auto id = ids.begin(); id != ids.end(); ++id) {
        if (*id < 0) continue;
        receivers.insert(homes.empty() ? *id / test_case.local_experts : homes[*id]);
        if (std::find(id - (id - ids.begin()) % test_case.top_k, id, *id) != id)
          flags["repeated_ids"] = true;
      }
    }
    flags["no_rows"] |= std::ssize(receivers) < test_case.ranks;
  }
  flags["no_tokens"] = fewest == 0;
  params.insert(flags.begin(), flags.end());
  params.insert({{"variant", test_case.variant},
                 {"case", test_case.name},
                 {"ranks", test_case.ranks},
                 {"hidden", test_case.hidden},
                 {"top_k", test_case.top_k},
                 {"min_tokens", fewest},
                 {"max_tokens", test_case.max_tokens},
                 {"num_experts", test_case.experts()}});
  return params;
}

}  // namespace tokenyard::oracle
