// The kinds of case, before they are fitted to a library and drawn.
#pragma once

#include "core/random.h"
#include "oracle/case_context.h"
#include "reference/routing/draw.h"

namespace tokenyard::oracle {

/// One rank's ids after they are drawn, for a recipe to change.
struct CaseBuilder {
  std::vector<Index>& ids;
  Index rank;
  Index handle;
  const TestCase& test_case;
  Random& random;

  void keep(Index tokens) const { ids.resize(tokens * test_case.top_k); }
  /// Each token takes distinct experts of one rank.
  void send_to(Index target) const {
    for (Index first = 0; first < std::ssize(ids); first += test_case.top_k) {
      const std::vector<Index> order = random.permutation(test_case.local_experts);
      for (Index k = 0; k < test_case.top_k; ++k)
        ids[first + k] = target * test_case.local_experts + order[k];
    }
  }
};

struct Recipe {
  std::string name;
  Index max_tokens = 8;
  Index hidden = 32;
  Index top_k = 4;
  reference::RoutingKind kind = reference::RoutingKind::uniform;
  void (*edit)(const CaseBuilder& own) = nullptr;
  std::vector<Round> rounds = {{0, Values::order_proof}, {0, Values::cancelling}};
  bool overlaps = false;
  Index burst = 1;
  bool is_general = false;    ///< It also suits the operations that do not route.
  bool is_open_only = false;  ///< It is for the contracts of no library.
  /// Its sizes are cut to what a library takes, and it runs with one size of node.
  bool is_extreme = false;
  bool repeats_ids = false;
  Index experts = 0;  ///< In all, rounded up to the ranks. 0 is 8 on each.
  Index intermediate = 8;
  std::vector<std::string> options = {};
};

std::vector<Recipe> default_recipes(Index ranks);
std::vector<Recipe> long_recipes(const Variant& variant, Index ranks);

}  // namespace tokenyard::oracle
