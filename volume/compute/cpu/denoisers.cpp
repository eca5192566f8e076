#include "volume/compute/kernels/denoisers.hpp"
#include <numbers>
#include <vector>
#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/cpu/weighted_row_sum.hpp"
#include "volume/compute/kernels/distance_field.hpp"
#include "volume/core/tiles.hpp"

namespace vxs::cpu {
namespace {

using kernels::forEachOffset;

/// e^x for x <= 0, within 2e-7 of its value, and 0 below e^-87. Unlike `std::exp`, it vectorises.
VXS_HOST_DEVICE float decay(float x) {
  constexpr float kRounder = 12582912;  // adding 1.5 * 2^23 leaves an integer in the low bits
  const float power = (x > -88 ? x : -88) * std::numbers::log2e_v<float>;
  const float shifted = power + kRounder;
  const float r = (power - (shifted - kRounder)) * std::numbers::ln2_v<float>;
  const float series =
      1 + r * (1 + r * (1.F / 2 + r * (1.F / 6 + r * (1.F / 24 + r * (1.F / 120 + r / 720)))));
  return series * kernels::floatOf((kernels::bitsOf(shifted) + 127) << 23);
}

/// A box of a volume as floats. Outside the volume, the edge repeats.
class Block {
 public:
  explicit Block(const Box& box) : box_(box), numbers_(voxelCount(box.size)) {}
  Block(const Box& box, const kernels::VoxelView& volume) : Block(box) {
    forEachRow([&](Int3 first) {
      float* row = at(first);
      for (int x = 0; x < box.size.x; ++x) row[x] = volume.nearestNumber(first + Int3{x, 0, 0});
    });
  }

  float* at(Int3 voxel) { return &numbers_[linearIndex(voxel - box_.origin, box_.size)]; }

  template <typename Visit>
  void forEachRow(const Visit& visit) const {
    for (Int3 first = box_.origin; first.z < box_.end().z; ++first.z) {
      for (first.y = box_.origin.y; first.y < box_.end().y; ++first.y) visit(first);
    }
  }

 private:
  Box box_;
  std::vector<float> numbers_;
};

Box withHalo(const Box& box, Int3 halo) { return {box.origin - halo, box.size + halo + halo}; }

/// For each voxel of a box, the weighted mean of its differences from other voxels.
struct WeightedMeans {
  WeightedMeans(const Box& own, Int3 halo, const Volumes& v)
      : box(own), values(withHalo(own, halo), v.values), sums(own), weights(own) {}

  /// Adds the voxels at `offset` from a row, with the weights `exp(exponent(x, difference))`.
  template <typename Exponent>
  void add(Int3 first, Int3 offset, const Exponent& exponent) {
    const float* own = values.at(first);
    const float* other = values.at(first + offset);
    float* sum = sums.at(first);
    float* total = weights.at(first);
    const int width = box.size.x;
#pragma omp simd
    for (int x = 0; x < width; ++x) {
      const float difference = other[x] - own[x];
      const float weight = decay(exponent(x, difference));
      sum[x] += weight * difference;
      total[x] += weight;
    }
  }

  void write(const kernels::VoxelView& out) {
    sums.forEachRow([&](Int3 first) {
      for (Int3 at = first; at.x < box.end().x; ++at.x)
        out.writeNumber(at, *values.at(at) + *sums.at(at) / *weights.at(at));
    });
  }

  Box box;
  Block values;
  Block sums;
  Block weights;
};

VXS_VECTORISED void filterBlock(kernels::Bilateral kernel, Volumes v, Box box) {
  WeightedMeans means(box, kernel.radius, v);
  means.sums.forEachRow([&](Int3 first) {
    forEachOffset(kernel.radius, [&](Int3 offset) {
      const float spatial = kernels::squaredLength(offset, kernel.spatial);
      means.add(first, offset, [spatial, range = kernel.range](int /*x*/, float difference) {
        return -spatial - range * difference * difference;
      });
    });
  });
  means.write(v.out);
}

VXS_VECTORISED void filterBlock(kernels::NonLocalMeans kernel, Volumes v, Box box) {
  const Int3 patch = kernel.patch;
  const Int3 size = v.values.size;
  WeightedMeans means(box, kernel.search + patch, v);
  const Box wide = withHalo(box, patch);
  Block squares(wide);
  std::vector<float> columns(wide.size.x);
  std::vector<float> distances(box.size.x);
  const std::vector<float> ones(voxelCount(windowSize(patch)), 1);
  std::vector<const float*> rows;
  const auto addRows = [&](std::vector<float>& sums) {
    weightedRowSum(std::span(ones).first(rows.size()), rows.data(), sums.data(),
                   static_cast<int>(sums.size()));
    rows.clear();
  };
  const int before = std::max(-wide.origin.x, 0);
  const int inside = std::min(wide.end().x, size.x) - wide.origin.x;
  forEachOffset(kernel.search, [&](Int3 offset) {
    squares.forEachRow([&](Int3 first) {
      const Int3 from{first.x, clampIndex(first.y, size.y), clampIndex(first.z, size.z)};
      const float* own = means.values.at(from);
      const float* other = means.values.at(from + offset);
      float* square = squares.at(first);
#pragma omp simd
      for (int x = 0; x < inside; ++x) square[x] = (other[x] - own[x]) * (other[x] - own[x]);
      std::fill(square, square + before, square[before]);
      std::fill(square + inside, square + wide.size.x, square[inside - 1]);
    });
    means.sums.forEachRow([&](Int3 first) {
      forEachOffset({0, patch.y, patch.z}, [&](Int3 across) {
        rows.push_back(squares.at(first + across - Int3{patch.x, 0, 0}));
      });
      addRows(columns);
      for (int x = 0; x <= 2 * patch.x; ++x) rows.push_back(&columns[x]);
      addRows(distances);
      means.add(first, offset,
                [distance = distances.data(), factor = -kernel.sharpness](
                    int x, float /*difference*/) { return factor * distance[x]; });
    });
  });
  means.write(v.out);
}

/// Runs `filterBlock` on boxes that fit a core's cache.
template <typename Kernel>
void runByBlocks(const Kernel& kernel, const Launch& launch) {
  constexpr int kWidth = 256;
  forEachTile(launch.items, 8, 8, launch.progress, [&](const Box& tile) {
    for (int x = 0; x < tile.size.x; x += kWidth) {
      filterBlock(kernel, launch.volumes(),
                  {tile.origin + Int3{x, 0, 0},
                   {std::min(kWidth, tile.size.x - x), tile.size.y, tile.size.z}});
    }
  });
}

VXS_VECTORISED void diffuse(kernels::AnisotropicDiffusion kernel, Box tile, float* flows) {
  const int width = tile.size.x;
  for (Int3 at = tile.origin; at.y < tile.end().y; ++at.y) {
    const float* own = &kernel.in[at];
    std::fill_n(flows, width, 0);
    for (int face = 0; face < 6; ++face) {
      const Int3 step = alongAxis(face / 2, face % 2 * 2 - 1);
      const float* other = &kernel.in[clampIndex(at + Int3{0, step.y, step.z}, kernel.in.size)];
      const float weight = kernel.coupling[face / 2];
      const float factor = -kernel.sharpness * weight;
      const int end = width - std::max(step.x, 0);
#pragma omp simd
      for (int x = std::max(-step.x, 0); x < end; ++x) {
        const float difference = other[x + step.x] - own[x];
        flows[x] += weight * difference * decay(factor * difference * difference);
      }
    }
    float* out = &kernel.out[at];
    const float damping = kernel.damping();
#pragma omp simd
    for (int x = 0; x < width; ++x) out[x] = own[x] + flows[x] / damping;
  }
}

void runByRows(const kernels::AnisotropicDiffusion& kernel, const Volumes& /*v*/, const Box& tile) {
  std::vector<float> flows(tile.size.x);
  diffuse(kernel, tile, flows.data());
}

}  // namespace

void addDenoiserKernels(KernelTable& table) {
  using namespace kernels;
  table.add<NonLocalMeansDifference<Level>, NonLocalMeansAccumulate<Level>>();
  table.add<NonLocalMeansDifference<float>, NonLocalMeansAccumulate<float>>();
  table.specialise<AnisotropicDiffusion>(runByRows);
  table.specialise<Bilateral>(runByBlocks<Bilateral>);
  table.specialise<NonLocalMeans>(runByBlocks<NonLocalMeans>);
}

}  // namespace vxs::cpu
