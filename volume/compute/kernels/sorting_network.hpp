#pragma once

#include <concepts>

#include "volume/core/host_device.hpp"

// Sorting networks for a branch-free median filter, which runs on many voxels at once. For a 3x3x3
// window, each 3x3 plane is sorted once and serves the three windows that contain it. Two
// neighbouring windows also share the merge of their two common planes. That comes to about 95
// minima and maxima a window.
//
// `Lanes` is any type for which `lesser` and `greater` are declared: one voxel on the CPU, whose
// compiler vectorises the loop around it, and two packed voxels on the GPU. Floats take part as
// their integer sort keys, which put -0 before +0 on every engine.
namespace vxs {

template <std::integral Key>
VXS_HOST_DEVICE constexpr Key lesser(Key a, Key b) {
  return a < b ? a : b;
}
template <std::integral Key>
VXS_HOST_DEVICE constexpr Key greater(Key a, Key b) {
  return a < b ? b : a;
}

/// A fixed number of values that stay in registers.
template <typename Lanes, int Count>
struct Values {
  Lanes at[Count];  // NOLINT(modernize-avoid-c-arrays): std::array is not for device code
};

template <typename Lanes>
VXS_HOST_DEVICE void order(Lanes& low, Lanes& high) {
  const Lanes least = lesser(low, high);
  high = greater(low, high);
  low = least;
}

template <typename Lanes>
VXS_HOST_DEVICE void order(Lanes& low, Lanes& middle, Lanes& high) {
  order(low, middle);
  order(middle, high);
  order(low, middle);
}

/// Sorts nine values, of which each run of three is already in order.
template <typename Lanes>
VXS_HOST_DEVICE void mergeTriples(Values<Lanes, 9>& values) {
  auto& v = values.at;
  order(v[0], v[3], v[6]);
  order(v[1], v[4], v[7]);
  order(v[2], v[5], v[8]);
  // The rows and columns of the 3x3 table now ascend, which leaves few pairs in doubt.
  order(v[1], v[3]);
  order(v[5], v[7]);
  order(v[2], v[6]);
  order(v[4], v[6]);
  order(v[2], v[4]);
  order(v[2], v[3]);
  order(v[5], v[6]);
}

/// The values at `First`, `First + 2` and so on.
template <int First, typename Lanes, int Count>
VXS_HOST_DEVICE auto everyOther(const Values<Lanes, Count>& values) {
  constexpr int kTaken = (Count - First + 1) / 2;
  Values<Lanes, kTaken> taken;
  VXS_UNROLL
  for (int i = 0; i < kTaken; ++i) taken.at[i] = values.at[First + 2 * i];
  return taken;
}

/// Batcher's odd-even merge of two sorted lists. The compiler drops the work for unused results.
template <typename Lanes, int A, int B>
VXS_HOST_DEVICE Values<Lanes, A + B> merge(const Values<Lanes, A>& a, const Values<Lanes, B>& b) {
  Values<Lanes, A + B> merged;
  if constexpr (A < B) {
    merged = merge(b, a);
  } else if constexpr (A == 1) {
    merged = {{lesser(a.at[0], b.at[0]), greater(a.at[0], b.at[0])}};
  } else {
    constexpr int kOdd = A / 2 + B / 2;
    const auto even = merge(everyOther<0>(a), everyOther<0>(b));
    Values<Lanes, kOdd> odd;
    if constexpr (B == 1) {
      odd = everyOther<1>(a);
    } else {
      odd = merge(everyOther<1>(a), everyOther<1>(b));
    }
    merged.at[0] = even.at[0];
    VXS_UNROLL
    for (int i = 1; i <= (A + B - 1) / 2; ++i) {
      merged.at[2 * i - 1] = lesser(odd.at[i - 1], even.at[i]);
      merged.at[2 * i] = greater(odd.at[i - 1], even.at[i]);
    }
    if constexpr ((A + B) % 2 == 0) merged.at[A + B - 1] = greater(a.at[A - 1], b.at[B - 1]);
  }
  return merged;
}

template <typename Lanes, int Count>
VXS_HOST_DEVICE Values<Lanes, Count> sorted(const Values<Lanes, Count>& values) {
  if constexpr (Count == 1) {
    return values;
  } else {
    return merge(sorted(everyOther<0>(values)), sorted(everyOther<1>(values)));
  }
}

/// Returns the median of the union of two sorted lists. It tries every way to take just over half
/// of the values from the fronts of the lists, and keeps the smallest maximum.
template <typename Lanes, int Long, int Short>
VXS_HOST_DEVICE Lanes medianOfBoth(const Values<Lanes, Long>& many,
                                   const Values<Lanes, Short>& few) {
  constexpr int kMiddle = (Long + Short) / 2;
  Lanes median = many.at[kMiddle];
  VXS_UNROLL
  for (int i = 0; i < Short; ++i)
    median = lesser(median, greater(many.at[kMiddle - 1 - i], few.at[i]));
  return median;
}

}  // namespace vxs
