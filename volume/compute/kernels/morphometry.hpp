#pragma once

#include "volume/compute/kernels/distance_field.hpp"
#include "volume/compute/kernels/layers.hpp"
#include "volume/compute/kernels/region_shapes.hpp"
#include "volume/compute/kernels/surface_area.hpp"

// The kernels of bone morphometry. Each takes the mask of a structure, which may reach beyond the
// mask of the region that is measured. Sums are integers, so that their order does not matter.
namespace vxs::kernels {

/// Counts the voxels of a mask, and finds their bounding box. Runs once per row; an item is its y
/// and z.
struct SurveyMask {
  MaskView mask;
  Count* voxels = nullptr;
  VoxelBounds* bounds = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*v*/) const {
    Count count = 0;
    int first = 0;
    int last = 0;
    for (Int3 word{0, item.x, item.y}; word.x < mask.words.size.x; ++word.x) {
      const Word bits = mask.words[word];
      if (bits == 0) continue;
      if (count == 0) first = voxelOf(word, lowestBit(bits)).x;
      last = voxelOf(word, highestBit(bits)).x;
      count += countBits(bits);
    }
    if (count == 0) return;
    atomicFetchAdd(*voxels, count);
    bounds->include({first, item.x, item.y}, last + 1 - first);
  }
};

/// The structure within the region, and beyond it the mirror image in the nearest part of the wall.
struct InMirroredStructure {
  MaskView structure;
  MaskView region;
  NearestSitesView nearest;  ///< Of the region's voxels.

  VXS_HOST_DEVICE bool operator()(Int3 at, const Volumes& /*v*/) const {
    const Int3 wall = nearest[at];
    const auto mirrored = [&](int axis) {
      const int beyond = at[axis] - wall[axis];
      return wall[axis] - beyond + std::clamp(beyond, -1, 1);
    };
    const Int3 image{mirrored(0), mirrored(1), mirrored(2)};
    return structure[isInside(image, region.size) && region[image] ? image : wall];
  }
};

/// Sums the structure's surface area within the region, in `Sums::kAreaUnits`. A face on the
/// region's wall counts half, and the volume's edge is no surface. Runs once per word.
struct SumInterface {
  MaskView structure;
  MaskView region;
  FaceAreas faceAreas;
  Count* area = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& /*v*/) const {
    Word buried = structure.shifted(word, -1) & structure.shifted(word, 1);
    for (BoundaryFace face{2}; face.number < 6; ++face.number)
      buried &= structure.word(word + face.outward());
    const auto inside = [&](Int3 at) { return structure[clampIndex(at, structure.size)]; };
    float sum = 0;
    for (Word rest = structure.word(word) & ~buried; rest != 0; rest &= rest - 1) {
      const Int3 at = voxelOf(word, lowestBit(rest));
      for (BoundaryFace face; face.number < 6; ++face.number) {
        if (inside(at + face.outward())) continue;
        const float share = (region[at] ? 0.5F : 0) + (region[at + face.outward()] ? 0.5F : 0);
        if (share > 0) sum += share * faceAreas(at, face, inside);
      }
    }
    if (sum > 0) atomicFetchAdd(*area, static_cast<Count>(::rint(sum * Sums::kAreaUnits)));
  }
};

/// Sums the Euler terms of the cubes between the volume's voxels, each times the number of its
/// corners in the region. Runs once per word of cubes, which have that voxel as their first corner.
struct SumEulerTerms {
  MaskView structure;
  MaskView region;
  const CubeTerms* ofPattern = nullptr;
  Count* sum = nullptr;

  VXS_HOST_DEVICE static int patternAt(const MaskView& mask, Int3 first) {
    int pattern = 0;
    for (int i = 0; i < 8; ++i) pattern |= mask[first + Int3{i % 2, i / 2 % 2, i / 4}] ? 1 << i : 0;
    return pattern;
  }

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& /*v*/) const {
    Word mixed = 0;
    for (int i = 1; i < 8; ++i)
      mixed |= structure.word(word) ^ structure.shifted(word + Int3{0, i / 2 % 2, i / 4}, i % 2);
    Count terms = 0;
    for (; mixed != 0; mixed &= mixed - 1) {
      const Int3 first = voxelOf(word, lowestBit(mixed));
      if (!isInside(first + Int3{1, 1, 1}, structure.size)) continue;
      if (const Count term = ofPattern[patternAt(structure, first)].euler; term != 0)
        terms += term * countBits(patternAt(region, first));
    }
    if (terms != 0) atomicFetchAdd(*sum, terms);
  }
};

/// Sums radii, and then their squares, over the voxels of a mask. Runs once per word.
struct SumRadii {
  static constexpr float kUnits = 1024;  ///< Fixed-point units per finest voxel, or its square.

  MaskView mask;
  Floats squaredRadii;
  Count* sums = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 word, const Volumes& /*v*/) const {
    if (mask.words[word] == 0) return;
    Count radii = 0;
    Count squares = 0;
    for (Word rest = mask.words[word]; rest != 0; rest &= rest - 1) {
      const float squared = squaredRadii[voxelOf(word, lowestBit(rest))];
      radii += static_cast<Count>(::rintf(::sqrtf(squared) * kUnits));
      squares += static_cast<Count>(::rintf(squared * kUnits));
    }
    atomicFetchAdd(sums[0], radii);
    atomicFetchAdd(sums[1], squares);
  }
};

/// A square grid of parallel test lines, in voxel indices with 16 bits of fraction.
struct TestLines {
  static constexpr int kFractionBits = 16;
  using Vector = Triple<std::int64_t>;

  Vector start;
  Vector across;
  Vector up;
  Vector step;
};

struct Intercepts {
  Count steps;      ///< The steps that lie in the region.
  Count crossings;  ///< Those of them that cross the structure's surface.
};

/// Walks along test lines for the mean intercept length. An item is a line, and z its direction.
struct CountIntercepts {
  MaskView structure;
  MaskView region;
  const TestLines* directions = nullptr;
  int steps = 0;
  Intercepts* counts = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*v*/) const {
    const TestLines lines = directions[item.z];
    Intercepts found{};
    int before = -1;  // 1 in the structure, 0 beside it, and -1 outside the region
    for (int i = 0; i < steps; ++i) {
      const auto index = [&](int axis) {
        return static_cast<int>((lines.start[axis] + lines.across[axis] * item.x +
                                 lines.up[axis] * item.y + lines.step[axis] * i) >>
                                TestLines::kFractionBits);
      };
      const Int3 at{index(0), index(1), index(2)};
      const int phase = isInside(at, region.size) && region[at] ? int{structure[at]} : -1;
      if (phase >= 0 && before >= 0) found = {found.steps + 1, found.crossings + (phase ^ before)};
      before = phase;
    }
    if (found.steps == 0) return;
    atomicFetchAdd(counts[item.z].steps, found.steps);
    atomicFetchAdd(counts[item.z].crossings, found.crossings);
  }
};

}  // namespace vxs::kernels
