#include "sim/engine/filling.h"

#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/engine/filling.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tokenyard::sim::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Takes the settled flows off every link. Returns the first link whose share is least, if that is
/// below `share`, and otherwise `guess`. Nothing is fused, so all machines pick the same.
ResourceId take_off(double rate, const float* crossing, Index links, double* HWY_RESTRICT spare,
                    double* HWY_RESTRICT unsettled, ResourceId guess, double share) {
  const hn::CappedTag<double, 8> tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  // Shares that differ by rounding alone count as equal.
  constexpr double nearly = 1 - 1e-14;
  double below = share * nearly;
  for (Index first = 0; first < links; first += lanes) {
    const auto count =
        hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, decltype(tag)>(), crossing + first));
    const auto left = hn::Sub(hn::LoadU(tag, spare + first), hn::Mul(hn::Set(tag, rate), count));
    const auto flows = hn::Sub(hn::LoadU(tag, unsettled + first), count);
    hn::StoreU(left, tag, spare + first);
    hn::StoreU(flows, tag, unsettled + first);
    if (HWY_LIKELY(hn::AllFalse(tag, hn::Lt(left, hn::Mul(hn::Set(tag, below), flows))))) continue;
    for (Index link = first; link < first + lanes; ++link) {
      if (!(spare[link] < below * unsettled[link])) continue;
      if (unsettled[link] == 0) {
        spare[link] = INFINITY;
      } else {
        guess = static_cast<ResourceId>(link);
        below = spare[link] / unsettled[link] * nearly;
      }
    }
  }
  return guess;
}

}  // namespace tokenyard::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tokenyard::sim {
namespace {

HWY_EXPORT(take_off);

}  // namespace

ResourceId Filling::start(const std::vector<double>& capacities, const std::vector<float>& flows) {
  spare_ = capacities;
  unsettled_.assign(flows.begin(), flows.end());
  std::swap(earlier_, order_);
  order_.clear();
  place_ = 0;
  return next(0, std::vector<float>(flows.size()).data());
}

ResourceId Filling::settle(ResourceId link, double rate, const float* crossing) {
  order_.push_back(link);
  spare_[link] = INFINITY;
  return next(rate, crossing);
}

ResourceId Filling::next(double rate, const float* crossing) {
  const auto flows_on = [&](ResourceId link) { return unsettled_[link] - crossing[link]; };
  while (place_ < earlier_.size() && flows_on(earlier_[place_]) == 0) ++place_;
  ResourceId guess = no_link;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t place = place_, tried = 0; place < earlier_.size() && tried < 3; ++place) {
    const ResourceId link = earlier_[place];
    if (flows_on(link) == 0) continue;
    const double share = (spare_[link] - rate * crossing[link]) / flows_on(link);
    // A link that has fallen behind is found by the full search when its turn comes.
    if (share < least) std::tie(guess, least, place_) = std::tuple(link, share, place);
    ++tried;
  }
  return HWY_DYNAMIC_DISPATCH(take_off)(rate, crossing, std::ssize(spare_), spare_.data(),
                                        unsettled_.data(), guess, least);
}

}  // namespace tokenyard::sim
#endif
