#include "sim/serving/arrivals.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"

namespace tokenyard::sim {
namespace {

/// Rounded at random, so that a mean that is not whole is kept.
std::int32_t drawn_length(const Load& load, double mean, Random& random) {
  const double length = mean * (1 + load.spread * (2 * random.unit() - 1));
  return static_cast<std::int32_t>(
      std::clamp(std::ceil(length - random.unit() + 1e-9), 1.0, real(load.longest(mean))));
}

}  // namespace

std::vector<Request> requests_of(const Load& load, Index count, std::uint64_t seed) {
  std::vector<Request> requests(count);
  if (load.trace) {
    std::ranges::copy(std::span(*load.trace).first(count), requests.begin());
    const double span = requests.back().arrival.value;
    const double scale = load.rate && span > 0 ? real(count - 1) / *load.rate / span : 1;
    for (Request& request : requests) request.arrival = request.arrival * scale;
  } else {
    Random lengths(seed, Purpose::requests, 0);
    Random gaps(seed, Purpose::requests, 1);
    Seconds time;
    for (Request& request : requests) {
      request.arrival = time;
      request.input_tokens = drawn_length(load, load.input_tokens, lengths);
      request.output_tokens = drawn_length(load, load.output_tokens, lengths);
      if (load.rate) time += {-std::log(static_cast<double>(gaps.unit())) / *load.rate};
    }
  }
  // The last token is always computed, for its logits.
  for (Request& request : requests) {
    request.cached_tokens = std::min(
        static_cast<std::int32_t>(std::lround(request.input_tokens * load.prefix_hit_rate)),
        request.input_tokens - 1);
  }
  return requests;
}

}  // namespace tokenyard::sim
