// A deployment or a training job in the words of whoever signs for it.
#pragma once

#include "sim/planning/serving.h"

namespace tokenyard::app {

struct Offer {
  std::string layout;  ///< For a table: "4 x DP8 EP8 + 1 x DP32 EP32, 900 users".
  std::string text;    ///< What it is, does, costs and assumes, as lines under headings.
};

Offer offer_of(const sim::ServingResult& result, const std::string& currency);
Offer offer_of(const sim::Simulation& training, const std::string& currency);

}  // namespace tokenyard::app
