#pragma once

#include "volume/compute/kernels/access.hpp"

namespace vxs::kernels {

/// A sum that keeps its rounding errors in a second double (Knuth's TwoSum). That makes it exact to
/// about 30 digits, so the order of the terms shows in no result.
struct CompensatedSum {
  double high;
  double low;

  VXS_HOST_DEVICE static double errorOfSum(double a, double b) {
    const double ofB = (a + b) - a;
    return (a - ((a + b) - ofB)) + (b - ofB);
  }
  VXS_HOST_DEVICE void add(const CompensatedSum& more) {
    low += errorOfSum(high, more.high) + more.low;
    high += more.high;
  }
  VXS_HOST_DEVICE void addAtomically(const CompensatedSum& more) {
    atomicFetchAdd(low, errorOfSum(atomicFetchAdd(high, more.high), more.high) + more.low);
  }
};

/// The accumulators for statistics of stored numbers of either type. All zeros is the empty set.
struct ValueSums {
  Count valid;
  Count missing;
  CompensatedSum sum;
  CompensatedSum squares;
  std::uint32_t maxKey;
  std::uint32_t minKeyFlipped;
  std::uint32_t hasFractions;  ///< 1 if some number is not whole.

  VXS_HOST_DEVICE static ValueSums of(float number) {
    return {1,
            0,
            {number, 0},
            {double{number} * number, 0},
            keyOf(number),
            ~keyOf(number),
            ::floorf(number) != number ? 1U : 0U};
  }
  VXS_HOST_DEVICE void add(const ValueSums& more) {
    valid += more.valid;
    missing += more.missing;
    sum.add(more.sum);
    squares.add(more.squares);
    maxKey = std::max(maxKey, more.maxKey);
    minKeyFlipped = std::max(minKeyFlipped, more.minKeyFlipped);
    hasFractions |= more.hasFractions;
  }
  VXS_HOST_DEVICE void addAtomically(const ValueSums& more) {
    atomicFetchAdd(valid, more.valid);
    if (more.missing > 0) atomicFetchAdd(missing, more.missing);
    sum.addAtomically(more.sum);
    squares.addAtomically(more.squares);
    atomicFetchMax(maxKey, more.maxKey);
    atomicFetchMax(minKeyFlipped, more.minKeyFlipped);
    atomicFetchMax(hasFractions, more.hasFractions);
  }
  /// The least and the greatest valid number. Requires `valid > 0`.
  ValueRange range() const { return {floatOfKey(~minKeyFlipped), floatOfKey(maxKey)}; }
};

}  // namespace vxs::kernels
