#include "volume/io/zarr/pyramid.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <numbers>

namespace vxs::zarr {
namespace {

constexpr int kCoarsestSide = 64;
constexpr std::int64_t kChunkVoxels = 1 << 19;
/// Slices above this area are always halved in x and y, as a `Downsampler` buffers one output
/// slice.
constexpr std::int64_t kLargeSlice = 1 << 18;

std::int64_t areaOf(Int3 size) { return voxelCount({size.x, size.y, 1}); }

// A downsampling rule reduces 2x2 voxels of a slice to a `Partial`, and two of those to a voxel. At
// an odd edge, and along an axis that is not halved, it is given the same inputs twice.

template <typename Sample>
struct Mean {
  /// A type that holds the mean of integer samples exactly.
  using Partial =
      std::conditional_t<sizeof(Sample) <= 2 || std::is_same_v<Sample, float>, float, double>;

  static Partial inSlice(Sample a, Sample b, Sample c, Sample d) {
    const auto quarter = [](Sample sample) { return static_cast<Partial>(sample) / 4; };
    return (quarter(a) + quarter(b)) + (quarter(c) + quarter(d));
  }
  static Sample across(Partial a, Partial b) {
    const Partial mean = a / 2 + b / 2;
    if constexpr (std::is_integral_v<Sample>) {
      return static_cast<Sample>(std::llrint(mean));
    } else {
      return mean;
    }
  }
};

template <typename Sample>
struct Mode {
  using Partial = std::array<Sample, 4>;

  static Partial inSlice(Sample a, Sample b, Sample c, Sample d) { return {a, b, c, d}; }
  static Sample across(const Partial& a, const Partial& b) {
    const std::array all{a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]};
    Sample best = 0;
    std::ptrdiff_t most = 0;
    for (const Sample label : all) {
      const std::ptrdiff_t count = std::ranges::count(all, label);
      if (count > 4) return label;
      if (count > most || (count == most && label != 0 && (best == 0 || label < best))) {
        best = label;
        most = count;
      }
    }
    return best;
  }
};

/// Calls `visit` with a zero of the sample type and its rule: `Mode` for labels, else `Mean`.
template <typename Visit>
auto withRule(const OutputHeader& header, const Visit& visit) {
  if (header.role != Role::Labels) {
    return withSampleType(
        header.type, [&]<typename Sample>(Sample zero) { return visit(zero, Mean<Sample>()); });
  }
  if (header.type == SampleType::Uint32) return visit(LabelNumber{}, Mode<LabelNumber>());
  return visit(Level{}, Mode<Level>());
}

template <typename Sample, typename Rule>
class RuleDownsampler {
 public:
  RuleDownsampler(Int3 fine, Int3 coarse)
      : fine_(fine), coarse_(coarse), waiting_(coarse.z < fine.z ? areaOf(coarse) : 0) {}

  bool operator()(std::span<const std::byte> slice, std::span<std::byte> out) {
    const bool second = coarse_.z < fine_.z && z_ % 2 == 1;
    const bool waits = coarse_.z < fine_.z && !second && z_ + 1 < fine_.z;
    ++z_;
    const auto* from = reinterpret_cast<const Sample*>(slice.data());
    auto* to = reinterpret_cast<Sample*>(out.data());
    const int rowsAtOnce = ceilDiv(1 << 14, coarse_.x);
    tbb::parallel_for(tbb::blocked_range<int>(0, coarse_.y, rowsAtOnce), [&](const auto& rows) {
      for (int y = rows.begin(); y < rows.end(); ++y) halveRow(from, y, second, waits, to);
    });
    return !waits;
  }

 private:
  void halveRow(const Sample* from, int y, bool second, bool waits, Sample* to) {
    const auto pairAt = [&](int index, int axis) {
      return coarse_[axis] < fine_[axis]
                 ? std::pair(2 * index, std::min(2 * index + 1, fine_[axis] - 1))
                 : std::pair(index, index);
    };
    const Sample* upper = from + std::int64_t{pairAt(y, 1).first} * fine_.x;
    const Sample* lower = from + std::int64_t{pairAt(y, 1).second} * fine_.x;
    for (int x = 0; x < coarse_.x; ++x) {
      const auto [left, right] = pairAt(x, 0);
      const auto own = Rule::inSlice(upper[left], upper[right], lower[left], lower[right]);
      const std::int64_t at = linearIndex({x, y, 0}, coarse_);
      if (waits) {
        waiting_[at] = own;
      } else {
        to[at] = Rule::across(second ? waiting_[at] : own, own);
      }
    }
  }

  Int3 fine_;
  Int3 coarse_;
  std::vector<typename Rule::Partial> waiting_;
  int z_ = 0;
};

/// Halves the axes with the finest spacing, so that voxels come nearer to cubes.
PyramidLevel levelAfter(const PyramidLevel& level, const glm::dvec3& finestSpacing) {
  const glm::dvec3 spacing = finestSpacing * toVector(level.factor);
  double least = HUGE_VAL;
  for (int axis = 0; axis < 3; ++axis) {
    if (level.size[axis] > 1) least = std::min(least, spacing[axis]);
  }
  const auto step = [&](int axis) {
    const bool halves = spacing[axis] <= least * std::numbers::sqrt2 ||
                        (axis < 2 && areaOf(level.size) > kLargeSlice);
    return halves && level.size[axis] > 1 ? 2 : 1;
  };
  const auto& [size, factor, chunk] = level;
  return {{ceilDiv(size.x, step(0)), ceilDiv(size.y, step(1)), ceilDiv(size.z, step(2))},
          {factor.x * step(0), factor.y * step(1), factor.z * step(2)}};
}

Int3 chunkOf(Int3 size, std::int64_t fittingSlices) {
  const auto depth =
      std::min(size.z, static_cast<int>(std::bit_floor<std::uint64_t>(
                           std::clamp<std::int64_t>(fittingSlices, 1, kDeepestChunk))));
  int side = 1;
  while (voxelCount({2 * side, 2 * side, depth}) <= kChunkVoxels) side *= 2;
  return {std::min(side, size.x), std::min(side, size.y), depth};
}

}  // namespace

std::vector<PyramidLevel> planPyramid(const OutputHeader& header) {
  const auto sampleBytes = static_cast<std::int64_t>(bytesOf(header.type));
  const std::int64_t partialBytes = withRule(header, []<typename Rule>(auto, Rule) {
    return static_cast<std::int64_t>(sizeof(typename Rule::Partial));
  });
  std::vector<PyramidLevel> levels{{header.grid.size, {1, 1, 1}}};
  std::int64_t spare = kWriterBytes;
  for (Int3 size = header.grid.size; largestOf(size) > kCoarsestSide;) {
    levels.push_back(levelAfter(levels.back(), header.grid.spacing));
    size = levels.back().size;
    spare -= areaOf(size) * (partialBytes + sampleBytes);
  }
  for (PyramidLevel& level : levels) {
    // A coarse level's first slice is already budgeted. The finest buffers none at chunk depth 1.
    const std::int64_t sliceBytes = areaOf(level.size) * sampleBytes;
    const int setAside = &level == levels.data() ? 0 : 1;
    level.chunk = chunkOf(level.size, spare * 2 / 3 / sliceBytes + setAside);
    if (level.chunk.z > 1) spare -= (level.chunk.z - setAside) * sliceBytes;
  }
  return levels;
}

Downsampler makeDownsampler(const OutputHeader& header, const PyramidLevel& fine,
                            const PyramidLevel& coarse) {
  return withRule(header, [&]<typename Sample, typename Rule>(Sample, Rule) -> Downsampler {
    return RuleDownsampler<Sample, Rule>(fine.size, coarse.size);
  });
}

}  // namespace vxs::zarr
