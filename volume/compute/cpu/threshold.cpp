
#include "volume/compute/kernels/threshold.hpp"
#include "volume/compute/cpu/kernel_table.hpp"
#include "volume/compute/cpu/words.hpp"
#include "volume/compute/kernels/sorting_network.hpp"
#include "volume/core/tiles.hpp"

namespace vxs::cpu {
namespace {

constexpr int kTileRows = 256;

struct HostMaskedImage {
  const HostVolume& intensities;
  const HostVolume* labels = nullptr;
  LabelFilter within;
};

/// Calls `visit(x, intensity, label, seen)` along a row of `tile`; `seen` says whether the label
/// passes `in.within`. Each case has its own loop, so that it vectorises.
template <typename Visit>
VXS_HOST_DEVICE void visitRow(const HostMaskedImage& in, const Box& tile, int y,
                              const Visit& visit) {
  const Level* intensities = in.intensities.row(y, tile.origin.z);
  const int end = tile.end().x;
  if (in.labels == nullptr) {
    const bool seen = in.within.passes(0);
    for (int x = tile.origin.x; x < end; ++x) visit(x, intensities[x], Level{0}, seen);
    return;
  }
  const Level* labels = in.labels->row(y, tile.origin.z);
  if (in.within.bits == nullptr) {
    for (int x = tile.origin.x; x < end; ++x) visit(x, intensities[x], labels[x], true);
    return;
  }
  forEachWord(tile.size.x, [&](int word, auto width) {
    const int first = tile.origin.x + word * kWordBits;
    const Word seen = bitsPassing(in.within, labels + first, width);
    const int count = width;
#pragma GCC ivdep
    for (int bit = 0; bit < count; ++bit) {
      const int x = first + bit;
      visit(x, intensities[x], labels[x], (seen & kBits[bit]) != 0);
    }
  });
}

VXS_VECTORISED void thresholdTile(const HostMaskedImage& in, HostVolume& out, LevelRange range,
                                  LabelAssignment assignment, const Box& tile) {
  for (int y = tile.origin.y; y < tile.end().y; ++y) {
    Level* result = out.row(y, tile.origin.z);
    visitRow(in, tile, y, [=](int x, Level intensity, Level label, bool seen) {
      result[x] = assignment.apply(label, inRange(intensity, range) && seen);
    });
  }
}

VXS_VECTORISED LevelRange rangeOfTile(const HostMaskedImage& in, const Box& tile) {
  // Each vector lane keeps its own minimum and maximum, and the lanes are combined at the end.
  std::array<Level, kWordBits> least;
  std::array<Level, kWordBits> greatest{};
  least.fill(kMaxLevel);
  constexpr std::array<Level, kWordBits> kUnlabelled{};
  for (int y = tile.origin.y; y < tile.end().y; ++y) {
    forEachWord(tile.size.x, [&](int word, int width) {
      const auto levelsIn = [&](const HostVolume& volume) {
        return volume.row(y, tile.origin.z) + tile.origin.x + word * kWordBits;
      };
      const Word seen = bitsPassing(
          in.within, in.labels != nullptr ? levelsIn(*in.labels) : kUnlabelled.data(), width);
      if (seen == 0) return;
      const Level* levels = levelsIn(in.intensities);
#pragma omp simd
      for (int bit = 0; bit < width; ++bit) {
        const Level unseen = (seen & kBits[bit]) != 0 ? 0 : kMaxLevel;
        least[bit] = lesser(least[bit], static_cast<Level>(levels[bit] | unseen));
        greatest[bit] = greater(greatest[bit], static_cast<Level>(levels[bit] & ~unseen));
      }
    });
  }
  const LevelRange range{std::ranges::min(least), std::ranges::max(greatest)};
  return range.empty() ? LevelRange{kMaxLevel, -1} : range;
}

void threshold(const kernels::Threshold& kernel, const Launch& launch) {
  const HostMaskedImage in{*launch.values, launch.labels, kernel.within};
  forEachTile(launch.items, kTileRows, 1, launch.progress, [&](const Box& tile) {
    thresholdTile(in, *launch.out, kernel.range, kernel.assignment, tile);
  });
}

void widenRange(const kernels::WidenLevelRange& kernel, const Launch& launch) {
  const HostMaskedImage in{*launch.values, launch.labels, kernel.within};
  forEachTile(launch.items, kTileRows, 1, launch.progress,
              [&](const Box& tile) { kernel.include(rangeOfTile(in, tile)); });
}

}  // namespace

void addThresholdKernels(KernelTable& table) {
  table.specialise<kernels::Threshold>(threshold);
  table.specialise<kernels::WidenLevelRange>(widenRange);
}

}  // namespace vxs::cpu
