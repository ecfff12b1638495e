#include "app/search/load_bracket.h"

#include <algorithm>
#include <cmath>

#include "sim/config/deployment.h"

namespace tokenyard::app {
namespace {

constexpr double precision = 1.03;
/// Users slow each other down, so a rate takes about this power of itself in clients.
constexpr double clients_for_rate = 1.4;

}  // namespace

Index LoadBracket::after(const Run& run) {
  const bool is_flat = run.miss <= 1 && kept_ && !missed_ && run.rate < 1.02 * kept_->rate;
  least_step_ *= (run.miss <= 1 ? kept_ : missed_) ? least_step_ : 1;
  (run.miss <= 1 ? kept_ : missed_) = run;
  if (is_flat || (missed_ && missed_->rate < precision * std::max(rival_, kept_ ? kept_->rate : 0)))
    return 0;
  if (kept_ && kept_->miss > 0.99 && kept_->clients > 100) return 0;

  const auto clients_at = [&](double rate) {
    return real(run.clients) * std::pow(rate / run.rate, clients_for_rate);
  };
  double next = real(run.clients) * std::clamp(std::pow(run.miss, -2.0), 0.4, 2.0);
  if (kept_ && missed_) {
    const double share = std::log(0.995 / kept_->miss) / std::log(missed_->miss / kept_->miss);
    next = std::lerp(real(kept_->clients), real(missed_->clients), std::clamp(share, 0.3, 0.8));
  } else if (kept_) {
    next = std::max(run.rate < capacity_ ? std::min(next, clients_at(capacity_)) : next,
                    std::min(least_step_, 2.0) * real(run.clients));
  } else {
    next = std::min(std::max(next, clients_at(rival_)),
                    real(run.clients) / std::min(least_step_, 2.0));
  }
  const Index least = kept_ ? kept_->clients + 1 : 1;
  const Index most = missed_ ? missed_->clients - 1 : sim::max_requests / 10;
  return least > most ? 0 : std::clamp<Index>(std::llround(next), least, most);
}

}  // namespace tokenyard::app
