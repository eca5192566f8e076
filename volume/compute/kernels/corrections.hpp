#pragma once

#include <array>

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

// Kernels that remove artefacts: slow shading, and rings.
namespace vxs::kernels {

/// Multiplies real values, counted from `zero`, by a gain that is interpolated linearly between the
/// nodes of a lattice. It writes floats. Runs once per voxel.
struct ApplyGain {
  Floats gains;
  Triple<float> nodesPerVoxel;
  int firstSlice = 0;
  ValueScale scale;
  StoredRange valid;
  float zero = 0;

  VXS_HOST_DEVICE float gainAt(Int3 at) const {
    const Triple<float> place{static_cast<float>(at.x) * nodesPerVoxel.x,
                              static_cast<float>(at.y) * nodesPerVoxel.y,
                              static_cast<float>(at.z + firstSlice) * nodesPerVoxel.z};
    const Int3 node{static_cast<int>(place.x), static_cast<int>(place.y),
                    static_cast<int>(place.z)};
    const auto between = [&](int axis, float first, float second) {
      return first + (place[axis] - static_cast<float>(node[axis])) * (second - first);
    };
    const auto inRow = [&](int y, int z) {
      return between(0, gains.nearest(node + Int3{0, y, z}), gains.nearest(node + Int3{1, y, z}));
    };
    return between(2, between(1, inRow(0, 0), inRow(1, 0)), between(1, inRow(0, 1), inRow(1, 1)));
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    const float number = v.values.number(at);
    const float signal =
        number * static_cast<float>(scale.step) + (static_cast<float>(scale.offset) - zero);
    v.out.write<float>(at, valid.contains(number) ? signal * gainAt(at) + zero : NAN);
  }
};

/// Returns the median of `count` values, the upper one if there are two, by Hoare's selection. It
/// reorders the values.
VXS_HOST_DEVICE float medianOf(float* values, int count) {
  const int wanted = count / 2;
  for (int low = 0, high = count - 1; low < high;) {
    const float pivot = values[wanted];
    int left = low;
    int right = high;
    while (left <= right) {
      while (values[left] < pivot) ++left;
      while (pivot < values[right]) --right;
      if (left > right) break;
      const float moved = values[left];
      values[left++] = values[right];
      values[right--] = moved;
    }
    if (right < wanted) low = left;
    if (wanted < left) high = right;
  }
  return values[wanted];
}

/// Concentric circles in a slice, half of the finer in-plane spacing apart. A profile has a value
/// for each circle along x, and for each slice along z.
struct Circles {
  static constexpr int kAngles = 256;

  Triple<float> centre;
  Triple<float> voxelsPerCircle;
  int first = 0;  ///< The circles nearer to the centre than this one miss the slice.
};

/// Finds the typical change in value from the circle before to this one: the mean over all angles,
/// without the outliers that are the sample's own edges. Runs once per element of `steps`.
struct FindRadialSteps {
  Floats field;
  StoredRange valid;
  Circles circles;
  const Triple<float>* directions = nullptr;
  Floats steps;

  /// Interpolates the slice `z`. NaN outside it, and beside missing voxels.
  VXS_HOST_DEVICE float sample(int circle, int angle, int z) const {
    const auto radius = static_cast<float>(circles.first + circle);
    const float x = circles.centre.x + radius * circles.voxelsPerCircle.x * directions[angle].x;
    const float y = circles.centre.y + radius * circles.voxelsPerCircle.y * directions[angle].y;
    const bool isOnSlice = x >= 0 && y >= 0 && x < static_cast<float>(field.size.x - 1) &&
                           y < static_cast<float>(field.size.y - 1);
    if (!isOnSlice) return NAN;
    const Int3 at{static_cast<int>(x), static_cast<int>(y), z};
    const auto inRow = [&](const float* row) {
      return valid.contains(row[0]) && valid.contains(row[1])
                 ? row[0] + (x - static_cast<float>(at.x)) * (row[1] - row[0])
                 : NAN;
    };
    const float near = inRow(&field[at]);
    return near + (y - static_cast<float>(at.y)) * (inRow(&field[at] + field.size.x) - near);
  }

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    constexpr int kFewestAngles = 32;
    constexpr float kOutlierDeviations = 4.5F;    // three standard deviations of normal noise
    std::array<float, Circles::kAngles> changes;  // NOLINT(*-member-init): filled next
    int count = 0;
    for (int angle = 0; angle < Circles::kAngles; ++angle) {
      const float change = sample(item.x, angle, item.z) - sample(item.x - 1, angle, item.z);
      if (isFinite(change)) changes[count++] = change;
    }
    steps[item] = 0;
    if (count < kFewestAngles) return;
    const float median = medianOf(changes.data(), count);
    std::array<float, Circles::kAngles> deviations;  // NOLINT(*-member-init): filled next
    for (int i = 0; i < count; ++i) deviations[i] = ::fabsf(changes[i] - median);
    const float limit = kOutlierDeviations * medianOf(deviations.data(), count);
    float sum = 0;
    float kept = 0;
    for (int i = 0; i < count; ++i) {
      const bool isKept = ::fabsf(changes[i] - median) <= limit;
      sum += isKept ? changes[i] : 0;
      kept += isKept ? 1 : 0;
    }
    steps[item] = sum / kept;
  }
};

/// Finds a circle's ring: how far the running sum of `steps` lies from its median over the circles
/// nearby. A median keeps a monotonic edge, such as a centred sample's wall. Runs once per element.
struct IsolateRings {
  static constexpr int kLargestRadius = 127;

  Floats steps;
  int radius = 0;
  Floats rings;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    std::array<float, 2 * kLargestRadius + 1> heights{};
    float height = 0;
    for (int i = 0; i <= 2 * radius; ++i) {
      // The profile is mirrored about the first circle, where a ring is a spot.
      const int circle = item.x + i - radius;
      if (circle < steps.size.x && 1 - circle < steps.size.x)
        height += circle > 0 ? steps[{circle, 0, item.z}] : -steps[{1 - circle, 0, item.z}];
      heights[i] = height;
    }
    const float own = heights[radius];
    rings[item] = own - medianOf(heights.data(), 2 * radius + 1);
  }
};

/// Subtracts a profile from the `valid` voxels, which stay within `limits`. Runs once per voxel.
struct SubtractRings {
  Floats field;
  StoredRange valid;
  StoredRange limits;
  Circles circles;
  Floats rings;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    if (!valid.contains(field[at])) return;
    const float x = (static_cast<float>(at.x) - circles.centre.x) / circles.voxelsPerCircle.x;
    const float y = (static_cast<float>(at.y) - circles.centre.y) / circles.voxelsPerCircle.y;
    const float place = ::sqrtf(x * x + y * y) - static_cast<float>(circles.first);
    const auto circle = static_cast<int>(place);
    const float inner = rings.nearest({circle, 0, at.z});
    const float ring = inner + (place - static_cast<float>(circle)) *
                                   (rings.nearest({circle + 1, 0, at.z}) - inner);
    const float corrected = field[at] - ring;
    if (isFinite(corrected)) field[at] = std::min(std::max(corrected, limits.low), limits.high);
  }
};

}  // namespace vxs::kernels
