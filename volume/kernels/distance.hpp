#pragma once

#include "volume/kernels/masks.hpp"

// Squared Euclidean distances, in units of the finest spacing, so that on cubic voxels they are
// whole numbers and exact.
namespace vxs::kernels {

/// The square of each axis's spacing.
using Metric = Triple<float>;

VXS_HOST_DEVICE float squaredLength(Int3 offset, const Metric& metric) {
  return metric.x * static_cast<float>(offset.x * offset.x) +
         metric.y * static_cast<float>(offset.y * offset.y) +
         metric.z * static_cast<float>(offset.z * offset.z);
}

/// For each voxel, the index along one axis at which that axis's pass found the least distance.
using Choices = FieldView<std::int16_t>;

/// The site from which each voxel's distance is measured. There must be one.
struct NearestSitesView {
  Choices x;
  Choices y;
  Choices z;

  VXS_HOST_DEVICE Int3 operator[](Int3 at) const {
    at.z = z[at];
    at.y = y[at];
    at.x = x[at];
    return at;
  }
};

/// To the nearest voxel of the mask in the same row; infinite if there is none. An item is a word.
struct DistanceInRows {
  MaskView sites;
  Floats out;
  float weight = 1;
  Choices choices = {};  ///< May be absent.

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    constexpr int kFar = 1 << 20;
    int before = -kFar;
    int after = kFar;
    for (Int3 other = at; before == -kFar && --other.x >= 0;) {
      if (const Word bits = sites.words[other]; bits != 0)
        before = voxelOf(other, highestBit(bits)).x;
    }
    for (Int3 other = at; after == kFar && ++other.x < sites.words.size.x;) {
      if (const Word bits = sites.words[other]; bits != 0)
        after = voxelOf(other, lowestBit(bits)).x;
    }
    for (int bit = 0; bit < widthOf(at, sites.size); ++bit) {
      const Int3 voxel = voxelOf(at, bit);
      const Word ahead = sites.words[at] >> bit;
      if ((ahead & 1U) != 0) before = voxel.x;
      const int gap = std::min(voxel.x - before, ahead != 0 ? lowestBit(ahead) : after - voxel.x);
      out[voxel] = gap > kFar / 2 ? HUGE_VALF : weight * static_cast<float>(gap * gap);
      if (choices.elements != nullptr)
        choices[voxel] =
            static_cast<std::int16_t>(gap == voxel.x - before ? before : voxel.x + gap);
    }
  }
};

/// Extends distances by one more axis, as the lower envelope of a parabola for each voxel of a line
/// (Meijster, Roerdink and Hesselink). An item is a line.
struct DistanceInLines {
  /// A parabola of the envelope, and the first voxel at which it is the lowest.
  struct Arc {
    std::int16_t apex;
    std::int16_t start;
  };

  Lines lines;
  Floats in;
  Floats out;
  FieldView<Arc> stack;
  float weight = 1;
  Choices choices = {};  ///< May be absent.

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    const auto height = [&](int index) { return in[lines.voxel(item, index)]; };
    const auto arc = [&](int number) -> Arc& { return stack[lines.voxel(item, number)]; };
    int top = -1;
    for (int next = 0; next < lines.length(); ++next) {
      if (height(next) == HUGE_VALF) continue;
      double start = 0;
      for (; top >= 0; --top) {
        const int last = arc(top).apex;
        const double crossing =
            (double{height(next)} - height(last)) / (2.0 * weight * (next - last)) +
            (next + last) / 2.0;
        start = ::floor(crossing) + 1;
        if (start > arc(top).start) break;
      }
      if (top < 0) start = 0;
      if (start < lines.length())
        arc(++top) = {static_cast<std::int16_t>(next), static_cast<std::int16_t>(start)};
    }
    for (int index = lines.length() - 1; index >= 0; --index) {
      if (top > 0 && index < arc(top).start) --top;
      const int gap = top < 0 ? 0 : index - arc(top).apex;
      out[lines.voxel(item, index)] =
          top < 0 ? HUGE_VALF : height(arc(top).apex) + weight * static_cast<float>(gap * gap);
      if (choices.elements != nullptr)
        choices[lines.voxel(item, index)] = static_cast<std::int16_t>(index - gap);
    }
  }
};

/// An item is a voxel.
struct RaiseToGreatest {
  Floats field;
  std::uint32_t* bits = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& /*volumes*/) const {
    raiseShared(*bits, bitsOf(field[at]));
  }
};

/// The neighbour towards which the distance rises most steeply, and by how much for a unit of
/// length. With no higher neighbour, it is the voxel itself.
struct Ascent {
  int neighbour = kNeighbours / 2;
  float slope = 0;

  VXS_HOST_DEVICE static Ascent from(Int3 at, const Floats& squared, const Metric& metric) {
    Ascent best;
    const float own = ::sqrtf(squared[at]);
    for (int number = 0; number < kNeighbours; ++number) {
      const Int3 offset = neighbourOffset(number);
      if (!isInside(at + offset, squared.size) || squared[at + offset] <= squared[at]) continue;
      const float slope =
          (::sqrtf(squared[at + offset]) - own) / ::sqrtf(squaredLength(offset, metric));
      if (slope > best.slope) best = {number, slope};
    }
    return best;
  }
};

}  // namespace vxs::kernels
