#pragma once

#include "volume/compute/kernels/arithmetic.hpp"
#include "volume/compute/kernels/label_sums.hpp"
#include "volume/compute/kernels/union_find.hpp"

// Statistics kernels. Each handles 32 voxels at a time, and sums locally to save atomic updates.
namespace vxs::kernels {

/// A histogram of the values of the voxels `within` some labels.
struct CountLevels {
  LabelFilter within;
  Count* counts = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& v) const {
    Level last = 0;
    Count repeats = 0;
    for (int bit = 0; bit < widthOf(word, v.values.size); ++bit) {
      const Int3 at = voxelOf(word, bit);
      if (!within.passes(v.labels[at])) continue;
      const Level level = v.values[at];
      if (level != last && repeats > 0) {
        atomicFetchAdd(counts[last], repeats);
        repeats = 0;
      }
      last = level;
      ++repeats;
    }
    if (repeats > 0) atomicFetchAdd(counts[last], repeats);
  }
};

/// A histogram of the absolute 6-neighbour Laplacian, for noise estimation. Voxels that equal all
/// six neighbours are left out, as padding has no noise.
struct CountResiduals {
  Count* counts = nullptr;

  /// Returns the bin of a voxel that equals `equal` of its neighbours. If it equals most of them,
  /// it lies on a noise-free edge, whose height must not count as noise.
  VXS_HOST_DEVICE static int binOf(int residual, int equal) {
    return equal > 3 ? 0 : std::min(residual < 0 ? -residual : residual, int{kMaxLevel});
  }

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& v) const {
    for (int bit = 0; bit < widthOf(word, v.values.size); ++bit) {
      const Int3 at = voxelOf(word, bit);
      int residual = 0;
      int equal = 0;
      for (int face = 0; face < 6; ++face) {
        const int difference =
            v.values[at] - v.values.nearest(at + alongAxis(face / 2, face % 2 * 2 - 1));
        residual += difference;
        equal += difference == 0 ? 1 : 0;
      }
      if (equal < 6) atomicFetchAdd(counts[binOf(residual, equal)], 1);
    }
  }
};

/// A boundary face of a labelled voxel, for surface area. Counting faces overestimates a plane with
/// unit normal n by |nx| + |ny| + |nz|, or a sphere by half. So each face is divided by that
/// factor, with the normal estimated from a smoothed window of 4 layers of 5x5 voxels.
struct BoundaryFace {
  static constexpr int kLayers = 4;
  static constexpr int kPlaces = 25;  ///< The voxels in each 5x5 layer of the window.
  static constexpr int kRadius = 2;

  int number = 0;  ///< 0 to 5, for -x, +x, -y, +y, -z and +z.

  VXS_HOST_DEVICE int axis() const { return number / 2; }
  VXS_HOST_DEVICE Int3 outward(int steps = 1) const {
    return alongAxis(axis(), (number % 2 * 2 - 1) * steps);
  }
  /// The offset from the face's voxel to position `place` in `layer` of the window.
  VXS_HOST_DEVICE Int3 offsetOf(int layer, int place) const {
    return outward(layer - 1) + alongAxis((axis() + 1) % 3, place % 5 - 2) +
           alongAxis((axis() + 2) % 3, place / 5 - 2);
  }
  /// The gradient weights of one window voxel: along the outward normal, then the next two axes.
  VXS_HOST_DEVICE static Int3 weightsOf(int layer, int place) {
    const auto smooth = [](int offset) { return offset == 0 ? 6 : (offset * offset == 1 ? 4 : 1); };
    const auto derivative = [](int offset) {
      return offset * offset == 1 ? 2 * offset : offset / 2;
    };
    const int u = place % 5 - 2;
    const int v = place / 5 - 2;
    const int smoothAcross = layer == 1 || layer == 2 ? 3 : 1;
    return {(layer > 1 ? 1 : -1) * smooth(u) * smooth(v), smoothAcross * derivative(u) * smooth(v),
            smoothAcross * smooth(u) * derivative(v)};
  }

  VXS_HOST_DEVICE bool isExposed(Int3 at, const VoxelView& labels) const {
    const Int3 other = at + outward();
    return !isInside(other, labels.size) || labels[other] != labels[at];
  }

  VXS_HOST_DEVICE Int3 gradientAt(Int3 at, const VoxelView& labels) const {
    const Level label = labels[at];
    Int3 gradient;
    for (int layer = 0; layer < kLayers; ++layer) {
      for (int place = 0; place < kPlaces; ++place) {
        const Int3 other = at + offsetOf(layer, place);
        if (isInside(other, labels.size) && labels[other] == label)
          gradient = gradient + weightsOf(layer, place);
      }
    }
    return gradient;
  }

  /// The corrected area, in units of the largest voxel face. `spacing` is relative to the finest.
  VXS_HOST_DEVICE float area(Int3 gradient, const Triple<float>& spacing) const {
    const float across = static_cast<float>(gradient.x) / spacing[axis()];
    const float alongU = static_cast<float>(gradient.y) / spacing[(axis() + 1) % 3];
    const float alongV = static_cast<float>(gradient.z) / spacing[(axis() + 2) % 3];
    const float length = ::sqrtf(across * across + alongU * alongU + alongV * alongV);
    const float share =
        length > 0 ? length / (::fabsf(across) + ::fabsf(alongU) + ::fabsf(alongV)) : 1;
    return share / spacing[axis()];
  }
};

/// Adds each labelled voxel to the sums of its label or, if `components` is given, of its
/// component.
struct AccumulateLabelSums {
  Sums* sums = nullptr;
  ComponentsView components;
  Triple<float> spacing;  ///< The voxel spacing, divided by its finest component.
  // Only this range of labels or components is summed, so many can be done in small batches.
  Node firstSum = 0;
  Node sumCount = 0;

  struct Voxel {
    int level = 0;
    float area = 0;
  };

  /// Sums `length` voxels along x from `start`. `voxelAt(x)` gives each one's grey level and area.
  template <typename VoxelAt>
  VXS_HOST_DEVICE static Sums sumsOfRun(Int3 start, int length, Level label,
                                        const VoxelAt& voxelAt) {
    Count levels = 0;
    Count squares = 0;
    float area = 0;
    LevelRange range{kMaxLevel, 0};
    for (int x = start.x; x < start.x + length; ++x) {
      const Voxel voxel = voxelAt(x);
      levels += voxel.level;
      squares += static_cast<Count>(voxel.level) * voxel.level;
      range = {std::min(range.low, voxel.level), std::max(range.high, voxel.level)};
      area += voxel.area;
    }
    const Count count = length;
    const auto plain = [](int value) { return static_cast<std::uint32_t>(value); };
    const auto flipped = [](int value) { return static_cast<std::uint32_t>(kMaxLevel - value); };
    return {.voxels = count,
            .levels = levels,
            .squaresLow = squares % (1 << Sums::kLowBits),
            .squaresHigh = squares >> Sums::kLowBits,
            .area = static_cast<Count>(::rint(area * Sums::kAreaUnits)),
            .x = count * start.x + count * (count - 1) / 2,
            .y = count * start.y,
            .z = count * start.z,
            .maxLevel = plain(range.high),
            .minLevelFlipped = flipped(range.low),
            .lastX = plain(start.x + length - 1),
            .lastY = plain(start.y),
            .lastZ = plain(start.z),
            .firstXFlipped = flipped(start.x),
            .firstYFlipped = flipped(start.y),
            .firstZFlipped = flipped(start.z),
            .label = label,
            .missing = 0};
  }

  /// The index in `sums` for a labelled voxel. `sumCount` or more means it is not in this batch.
  VXS_HOST_DEVICE Node ownerOf(Int3 at, Level label) const {
    return (components.componentOfRun != nullptr ? components.componentAt(at) : label) - firstSum;
  }

  VXS_HOST_DEVICE void add(Node owner, const Sums& more) const {
    sums[owner].include(
        more, [](Count& target, Count amount) { atomicFetchAdd(target, amount); },
        [](std::uint32_t& target, std::uint32_t value) { atomicFetchMax(target, value); });
  }

  VXS_HOST_DEVICE float areaAt(Int3 at, const VoxelView& labels) const {
    float area = 0;
    for (BoundaryFace face; face.number < 6; ++face.number) {
      if (face.isExposed(at, labels)) area += face.area(face.gradientAt(at, labels), spacing);
    }
    return area;
  }

  /// Calls `take(owner, sums)` for each run in a word. `areaOf(at)` gives a voxel's surface area.
  template <typename AreaOf, typename Take>
  VXS_HOST_DEVICE void forEachRun(Int3 word, const Volumes& v, const AreaOf& areaOf,
                                  const Take& take) const {
    const auto voxelAt = [&](int x) {
      const Int3 at{x, word.y, word.z};
      return Voxel{v.values[at], areaOf(at)};
    };
    const int width = widthOf(word, v.values.size);
    for (int first = 0, end = 0; first < width; first = end) {
      const Int3 start = voxelOf(word, first);
      const Level label = v.labels[start];
      while (end < width && v.labels[voxelOf(word, end)] == label) ++end;
      if (label == 0) continue;
      if (const Node owner = ownerOf(start, label); owner < sumCount)
        take(owner, sumsOfRun(start, end - first, label, voxelAt));
    }
  }

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& v) const {
    forEachRun(
        word, v, [&](Int3 at) { return areaAt(at, v.labels); },
        [&](Node owner, const Sums& run) { add(owner, run); });
  }
};

}  // namespace vxs::kernels
