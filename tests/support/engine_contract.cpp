#include "tests/support/engine_contract.hpp"

#include <algorithm>
#include <numeric>

#include "tests/support/all_steps.hpp"
#include "tests/support/reference_filters.hpp"
#include "tests/support/volumes.hpp"
#include "volume/algorithms/threshold.hpp"
#include "volume/analysis/statistics.hpp"
#include "volume/compute/kernels/filters.hpp"
#include "volume/compute/kernels/threshold.hpp"

namespace vxs::test {
namespace {

/// Test sizes: sides of 1, sides below a filter radius, and widths around multiples of 8 and 64.
constexpr std::array<Int3, 8> kSizes{{{1, 1, 1},
                                      {1, 9, 4},
                                      {7, 1, 3},
                                      {8, 5, 1},
                                      {9, 3, 2},
                                      {17, 35, 5},
                                      {64, 4, 35},
                                      {77, 10, 27}}};

/// Weights that rise along each axis, so that a mirrored or shifted kernel fails the test.
SeparableKernel asymmetricKernel(Int3 radius) {
  SeparableKernel kernel;
  for (int axis = 0; axis < 3; ++axis) {
    const int taps = 2 * radius[axis] + 1;
    for (int tap = 1; tap <= taps; ++tap)
      kernel.weights.at(axis).push_back(2.F * static_cast<float>(tap) /
                                        static_cast<float>(taps * (taps + 1)));
  }
  return kernel;
}

void launchFilter(Engine& engine, const KernelCall& kernel, const Voxels& in, Voxels& out,
                  const Box& box, Progress& progress) {
  engine.launch(kernel, {&in, nullptr, &out}, box, ExecutionContext::kVoxelCost, progress);
}

/// Runs `filter(in, out)` with `out` prefilled from `before`, to expose unwritten voxels.
Volume resultOf(Engine& engine, const Volume& input, const Volume& before, Role role,
                const std::function<void(const Voxels&, Voxels&)>& filter) {
  const auto out = engine.allocate({input->size(), role});
  Progress progress;
  launchFilter(engine, kernels::Convolve{asymmetricKernel({})}, *engine.upload(before, role), *out,
               wholeBox(input->size()), progress);
  filter(*engine.upload(input, Role::Intensities), *out);
  return download(engine, *out);
}

Volume filtered(Engine& engine, const Volume& input,
                const std::function<void(const Voxels&, Voxels&)>& filter) {
  return resultOf(engine, input, noise(input->size(), 99), Role::Intensities, filter);
}

}  // namespace

TEST_P(EngineContract, DownloadReturnsWhatWasUploaded) {
  for (const Int3 size : kSizes) {
    for (const Role role : {Role::Intensities, Role::Labels}) {
      const Volume in = noise(size, 1);
      EXPECT_TRUE(sameVoxels(download(engine(), *engine().upload(in, role)), in));
    }
  }
}

TEST_P(EngineContract, Convolves) {
  for (const Int3 radius : {Int3{1, 2, 0},
                            {4, 4, 4},
                            {5, 1, 6},
                            {8, 7, 3},
                            {0, 0, 8},
                            {9, 2, 1},
                            {3, 13, 0},
                            {1, 1, 20},
                            {70, 0, 1}}) {
    const SeparableKernel kernel = asymmetricKernel(radius);
    for (const Int3 size : kSizes) {
      const Volume input = noise(size, 2);
      const Volume found = filtered(engine(), input, [&](const Voxels& in, Voxels& out) {
        launchFilter(engine(), kernels::Convolve{kernel}, in, out, wholeBox(size), progress());
      });
      EXPECT_TRUE(sameVoxels(found, convolved(input, kernel), 1)) << "radius " << radius;
    }
  }
}

TEST_P(EngineContract, ConvolutionKeepsAConstantExactly) {
  for (const int level : {0, 1, 32767, kMaxLevel}) {
    for (const Int3 radius : {Int3{8, 8, 8}, {300, 40, 9}}) {
      const Volume input = noise({19, 6, 5}, 0, {level, level});
      const Volume found = filtered(engine(), input, [&](const Voxels& in, Voxels& out) {
        launchFilter(engine(), kernels::Convolve{asymmetricKernel(radius)}, in, out,
                     wholeBox(in.size()), progress());
      });
      EXPECT_TRUE(sameVoxels(found, input));
    }
  }
}

TEST_P(EngineContract, ConvolutionRoundsToTheNearest) {
  // Values in steps of 4, weighted by 1/6, 2/6 and 3/6, give thirds, so rounding never meets a tie.
  const Volume input = volumeFrom({40, 3, 2}, [](Int3 at) { return 4 * (at.x * at.x % 7); });
  const SeparableKernel kernel = asymmetricKernel({1, 0, 0});
  const Volume found = filtered(engine(), input, [&](const Voxels& in, Voxels& out) {
    launchFilter(engine(), kernels::Convolve{kernel}, in, out, wholeBox(in.size()), progress());
  });
  EXPECT_TRUE(sameVoxels(found, convolved(input, kernel)));
}

TEST_P(EngineContract, TakesMediansOfWideBoxes) {
  const Int3 size{9, 6, 3};
  const Volume input = noise(size, 5);
  for (const Int3 radius : {Int3{4, 4, 4}, {6, 7, 5}, {14, 13, 15}, {0, 3000, 0}}) {
    const Volume found = filtered(engine(), input, [&](const Voxels& in, Voxels& out) {
      launchFilter(engine(), kernels::Median<Level>{radius}, in, out, wholeBox(size), progress());
    });
    EXPECT_TRUE(sameVoxels(found, medianOf(input, radius))) << "radius " << radius;
  }
}

TEST_P(EngineContract, TakesMedians) {
  for (const Int3 radius :
       {Int3{1, 1, 1}, {2, 2, 1}, {0, 1, 0}, {3, 0, 2}, {1, 1, 40}, {2, 2, 2}, {3, 3, 3}}) {
    for (const Int3 size : kSizes) {
      // Inputs with only two grey levels test the sorting networks by the zero-one principle.
      for (const LevelRange levels :
           {LevelRange{0, kMaxLevel}, {kMaxLevel - 1, kMaxLevel}, {0, 5}}) {
        const Volume input = noise(size, 3, levels);
        const Volume found = filtered(engine(), input, [&](const Voxels& in, Voxels& out) {
          launchFilter(engine(), kernels::Median<Level>{radius}, in, out, wholeBox(size),
                       progress());
        });
        EXPECT_TRUE(sameVoxels(found, medianOf(input, radius)))
            << "radius " << radius << ", levels " << levels;
      }
    }
  }
}

TEST_P(EngineContract, Thresholds) {
  struct Case {
    bool hasLabels;
    bool overwrite;
    std::vector<Level> within;
  };
  constexpr Level kLabel = kMaxLevel - 1;
  for (const Case& test : {Case{false, true, {}},
                           {false, true, {3}},
                           {true, true, {}},
                           {true, false, {}},
                           {true, true, {1, kMaxLevel}}}) {
    for (const Int3 size : kSizes) {
      const Volume input = noise(size, 4, {0, 9});
      const Volume picks = noise(size, 5, {0, 3});
      const Volume old = volumeFrom(size, [&](Int3 at) {
        return std::array<int, 4>{0, 1, kLabel, kMaxLevel}.at(voxel(picks, at));
      });
      const auto labels = test.hasLabels ? engine().upload(old, Role::Labels) : nullptr;
      const Volume found = resultOf(
          engine(), input, noise(size, 99), Role::Labels, [&](const Voxels& in, Voxels& out) {
            const LabelSet within(engine(), test.within);
            engine().launch(kernels::Threshold{{3, 6}, within.filter(), {kLabel, test.overwrite}},
                            {&in, labels.get(), &out}, wholeBox(size),
                            ExecutionContext::kPointwiseCost, progress());
          });
      EXPECT_TRUE(sameVoxels(found, volumeFrom(size, [&](Int3 at) -> int {
                               const int was = test.hasLabels ? voxel(old, at) : 0;
                               const bool seen =
                                   test.within.empty() || std::ranges::count(test.within, was) > 0;
                               const bool free = test.overwrite || was == 0 || was == kLabel;
                               if (seen && free && voxel(input, at) >= 3 && voxel(input, at) <= 6)
                                 return kLabel;
                               return was == kLabel ? 0 : was;
                             })));
    }
  }
}

TEST_P(EngineContract, FindsTheLevelRangeWithinAMask) {
  const Int3 size{21, 6, 4};
  const auto in = engine().upload(
      volumeFrom(size, [](Int3 at) { return 100 + at.x + 1000 * at.z; }), Role::Intensities);
  const auto labels = engine().upload(volumeFrom(size, [](Int3 at) { return at.z; }), Role::Labels);
  const auto range = [&](const std::vector<Level>& within, const Box& box) {
    return levelRange({engine(), progress()}, {*in, labels.get(), within}, box);
  };
  EXPECT_EQ(range({}, wholeBox(size)), (LevelRange{100, 3120}));
  EXPECT_EQ(range({1, 2}, wholeBox(size)), (LevelRange{1100, 2120}));
  EXPECT_EQ(range({}, {{3, 1, 1}, {10, 2, 1}}), (LevelRange{1103, 1112}));
  EXPECT_TRUE(range({7}, wholeBox(size)).empty());
}

TEST_P(EngineContract, ReadsBackTablesThatAreFullOrNearlyEmpty) {
  for (const std::size_t bytes : {3, 4, 1020, 1028, 1 << 20, (1 << 20) + 4}) {
    for (const std::size_t apart : {1, 2999}) {
      std::vector<std::uint8_t> table(bytes);
      for (std::size_t i = (bytes - 1) % apart; i < bytes; i += apart)
        table[i] = static_cast<std::uint8_t>(i | 1U);
      const Scratch<std::uint8_t> scratch(engine(), table);
      std::vector<std::uint8_t> found(bytes, 7);
      engine().readScratch(scratch.address(), std::as_writable_bytes(std::span(found)));
      EXPECT_EQ(found, table) << bytes << " bytes, " << apart << " apart";
    }
  }
}

TEST_P(EngineContract, ComputesTheHistogramWithinAMask) {
  for (const Int3 size : kSizes) {
    const Volume owners = noise(size, 1, {30, 33});
    const auto labels = engine().upload(owners, Role::Labels);
    for (const Volume& input : {noise(size, 2), noise(size, 3, {255, 256}),
                                volumeFrom(size, [](Int3 at) { return at.y % 2 * kMaxLevel; })}) {
      const auto values = engine().upload(input, Role::Intensities);
      for (const std::vector<Level>& within : {std::vector<Level>{}, {31, 32}, {9}}) {
        Histogram expected(kMaxLevel + 1);
        LevelRange range{kMaxLevel, -1};
        for (std::size_t i = 0; i < input->voxels().size(); ++i) {
          if (!within.empty() && std::ranges::count(within, owners->voxels()[i]) == 0) continue;
          const int level = input->voxels()[i];
          ++expected[level];
          range = {std::min(range.low, level), std::max(range.high, level)};
        }
        const Histogram found =
            histogramOf({engine(), progress()}, {*values, labels.get(), within});
        EXPECT_EQ(found, expected) << size;
        EXPECT_EQ(occupiedLevels(found), range.empty() ? LevelRange{} : range);
      }
    }
  }
}

TEST_P(EngineContract, ACancelledHistogramLeavesNothingInTheNext) {
  const auto values =
      engine().upload(volumeFrom({9, 8, 7}, [](Int3 /*at*/) { return 500; }), Role::Intensities);
  const auto addOnesAndCancel = [&](void* table) {
    engine().writeScratch(table, std::as_bytes(std::span<const std::int64_t>(Histogram(1000, 1))));
    throw Cancelled();
  };
  Histogram expected(kMaxLevel + 1);
  expected[500] = std::int64_t{9} * 8 * 7;
  for (int round = 0; round < 2; ++round) {
    EXPECT_THROW(engine().countByLevel(addOnesAndCancel), Cancelled);
    EXPECT_EQ(histogramOf({engine(), progress()}, {*values, nullptr, {}}), expected);
  }
}

TEST_P(EngineContract, KeepsTheLargestSizesAndTheFirstOfEqualOnes) {
  using kernels::Count;
  constexpr std::array<Count, 7> kNear{
      0, 126, 1000, 1 << 20, 1ULL << 32, 1ULL << 39, (1ULL << 40) - 3};
  std::vector<Count> sizes(2500);
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = kNear.at(i * i % 11 % 7) + i % 3;
  sizes[77] = 1ULL << 38;
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t component) { return sizes[component]; });
  for (std::size_t count = 1; count < sizes.size() && sizes[order[count]] > 0; count += 19) {
    ComponentCounts left(engine(), sizes);
    const Count least = sizeOfLargest({engine(), progress()}, left, static_cast<int>(count));
    const std::vector<Count> found = left.read();
    for (std::size_t rank = 0; rank < order.size(); ++rank)
      ASSERT_EQ(found[order[rank]] >= least, rank < count) << "rank " << rank << " of " << count;
  }
}

TEST_P(EngineContract, WritesItsBoxAndNothingElse) {
  const Int3 size{90, 41, 12};
  const Box box{{11, 3, 2}, {67, 35, 7}};
  const Volume input = noise(size, 6);
  const Volume before = noise(size, 7);
  const auto check = [&](const Volume& whole, int tolerance,
                         const std::function<void(const Voxels&, Voxels&)>& filter) {
    const Volume expected = volumeFrom(size, [&](Int3 at) {
      return voxel(fitsIn({at - box.origin, {1, 1, 1}}, box.size) ? whole : before, at);
    });
    return sameVoxels(resultOf(engine(), input, before, Role::Intensities, filter), expected,
                      tolerance);
  };
  for (const Int3 radius : {Int3{3, 2, 4}, {10, 2, 1}}) {
    const SeparableKernel kernel = asymmetricKernel(radius);
    EXPECT_TRUE(check(convolved(input, kernel), 1, [&](const Voxels& in, Voxels& out) {
      launchFilter(engine(), kernels::Convolve{kernel}, in, out, box, progress());
    }));
  }
  for (const Int3 radius : {Int3{1, 1, 1}, {2, 1, 1}}) {
    EXPECT_TRUE(check(medianOf(input, radius), 0, [&](const Voxels& in, Voxels& out) {
      launchFilter(engine(), kernels::Median<Level>{radius}, in, out, box, progress());
    }));
  }
  EXPECT_TRUE(check(noise(size, 0, {5, 5}), 0, [&](const Voxels& in, Voxels& out) {
    launchFilter(engine(), kernels::Threshold{{0, kMaxLevel}, {}, {5, true}}, in, out, box,
                 progress());
  }));
}

TEST_P(EngineContract, ReportsProgressAndStopsWhenCancelled) {
  const Int3 size{40, 40, 60};
  const auto in = engine().upload(noise(size, 8), Role::Intensities);
  const auto out = engine().allocate({size, Role::Intensities});
  launchFilter(engine(), kernels::Median<Level>{{1, 1, 1}}, *in, *out, wholeBox(size), progress());
  EXPECT_NEAR(progress().fraction(), 1, 1e-9);
  progress().cancel();
  EXPECT_THROW(launchFilter(engine(), kernels::Median<Level>{{2, 2, 2}}, *in, *out, wholeBox(size),
                            progress()),
               Cancelled);
  engine().finish();
}

TEST_P(EngineContract, RecyclesOnlyVolumesThatWereDropped) {
  const Layout layout{{8, 8, 8}, Role::Intensities};
  auto first = engine().allocate(layout);
  const auto second = engine().allocate(layout);
  EXPECT_NE(first, second);
  const std::weak_ptr<Voxels> dropped = first;
  first.reset();
  const auto third = engine().allocate(layout);
  EXPECT_EQ(third, dropped.lock());
}

// When the CPU engine is under test, this test checks that its results are deterministic.
TEST_P(EngineContract, EveryStepGivesWhatTheCpuEngineDoes) {
  for (const Int3 size : {Int3{1, 1, 1}, {1, 70, 3}, {67, 45, 23}})
    expectEveryStepAsOnTheCpu(engine(), size);
}

}  // namespace vxs::test
