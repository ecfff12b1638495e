// What a weighted sum may come out as, wherever its weights are applied and in any order.
#pragma once

#include "core/view.h"
#include "reference/arithmetic/range.h"

namespace tokenyard::reference::dispatcher {

/// A weight, each product, and each part of the sum may be rounded to the type that rows travel in.
/// Only the roundings that would really change a value widen the range.
class SumRange {
 public:
  /// With `is_narrow`, each partial sum may be rounded too.
  SumRange(DType wire, bool is_narrow) : wire_(wire), is_narrow_(is_narrow) {}

  void add(float weight, float value);
  /// Ends the terms that one rank may add up before it sends them.
  void end_part();

  double exact() const { return exact_; }
  /// Of an output of that type, which with `through_wire` may have been rounded to the rows' first.
  Range range(DType dtype, bool through_wire) const;

 private:
  struct Ends {
    double low = 0;
    double high = 0;
  };

  Ends with_rounded(Ends ends) const;
  Ends with_error(Ends ends, double unit) const;

  DType wire_;
  bool is_narrow_;
  Ends part_;
  Ends whole_;
  double exact_ = 0;
  double magnitudes_ = 0;
  double terms_ = 0;
  bool is_whole_ = true;  ///< All products are whole numbers.
};

}  // namespace tokenyard::reference::dispatcher
