#include <algorithm>

#include "tests/support/reference_filters.hpp"
#include "volume/compute/cpu/median/methods.hpp"
#include "volume/compute/kernels/filters.hpp"
#include "volume/compute/kernels/sorting_network.hpp"

namespace vxs::test {
namespace {

using Method = decltype(&cpu::medianByRadixSelect);

/// Returns test volumes whose grey levels are dense, sparse, extreme or constant.
std::vector<Volume> inputsOf(Int3 size) {
  const Volume coin = noise(size, 4, {0, 1});
  return {noise(size, 1),
          noise(size, 2, {kMaxLevel - 1, kMaxLevel}),
          noise(size, 3, {0, 5}),
          noise(size, 5, {1000, 1300}),
          volumeFrom(size, [&](Int3 at) { return voxel(coin, at) * kMaxLevel; }),
          volumeFrom(size, [](Int3) { return 7; })};
}

/// Expects `method` to write the medians inside `box`, and to leave the rest untouched.
void expectMedians(Method method, Int3 size, Int3 radius, const Box& box) {
  constexpr Level kUntouched = 12345;
  const std::vector<Volume> inputs = inputsOf(size);
  for (const Volume& input : inputs) {
    const auto found = std::make_shared<HostVolume>(size);
    std::ranges::fill(found->voxels(), kUntouched);
    Progress progress;
    method(*input, *found, radius, box, progress);
    const Volume medians = medianOf(input, radius);
    const Volume expected = volumeFrom(size, [&](Int3 at) {
      return isInside(at - box.origin, box.size) ? voxel(medians, at) : kUntouched;
    });
    EXPECT_TRUE(sameVoxels(found, expected))
        << size << ", radius " << radius << ", input " << &input - inputs.data();
  }
}

/// Tests volume sizes that exceed one block along x, and one tile along y and z.
void expectMedians(Method method, Int3 radius) {
  for (const Int3 size : {Int3{1, 1, 1}, {70, 3, 2}, {3, 67, 3}, {4, 2, 39}})
    expectMedians(method, size, radius, wholeBox(size));
  expectMedians(method, {12, 9, 8}, radius, {{3, 2, 1}, {7, 4, 5}});
}

}  // namespace

TEST(CpuMedian, ByNetwork) {
  for (const Int3 radius : {Int3{1, 1, 0}, {2, 2, 0}, {1, 1, 1}, {2, 2, 1}, {2, 2, 2}}) {
    ASSERT_TRUE(cpu::hasMedianNetwork(radius)) << radius;
    expectMedians(cpu::medianByNetwork, radius);
  }
}

TEST(CpuMedian, ByCountingAndBySliding) {
  for (const Method method : {cpu::medianByRadixSelect, cpu::medianBySlidingHistogram}) {
    SCOPED_TRACE(method == cpu::medianBySlidingHistogram ? "sliding" : "counting");
    for (const Int3 radius : {Int3{0, 0, 0}, {0, 2, 1}, {9, 0, 0}, {5, 3, 2}})
      expectMedians(method, radius);
  }
}

TEST(CpuMedian, CountsTheLargestWindow) {
  constexpr Int3 kRadius{128, 8, 7};
  static_assert(voxelCount(windowSize(kRadius)) == kernels::kMaxMedianWindow);
  for (const Method method : {cpu::medianByRadixSelect, cpu::medianBySlidingHistogram})
    expectMedians(method, {5, 2, 2}, kRadius, wholeBox({5, 2, 2}));
}

// The zero-one principle: a sorting network that is right for all binary inputs is right for all.

TEST(MedianNetwork, SortsEveryPlaneOfZerosAndOnes) {
  for (unsigned bits = 0; bits < 512; ++bits) {
    Values<Level, 9> plane{};
    for (int i = 0; i < 9; ++i) plane.at[i] = bits >> i & 1U;
    for (int i = 0; i < 9; i += 3) order(plane.at[i], plane.at[i + 1], plane.at[i + 2]);
    mergeTriples(plane);
    EXPECT_TRUE(std::ranges::is_sorted(plane.at)) << bits;
  }
}

TEST(MedianNetwork, FindsTheMedianOfAllSortedPlanesOfZerosAndOnes) {
  const auto withOnes = [](int ones) {
    Values<Level, 9> plane{};
    std::fill_n(std::rbegin(plane.at), ones, 1);
    return plane;
  };
  for (int counts = 0; counts < 1000; ++counts) {
    const int a = counts % 10;
    const int b = counts / 10 % 10;
    const int c = counts / 100;
    EXPECT_EQ(medianOfBoth(merge(withOnes(a), withOnes(b)), withOnes(c)), a + b + c >= 14 ? 1 : 0)
        << counts;
  }
}

TEST(MedianNetwork, MergesListsOfUnequalLengths) {
  const auto check = []<int A, int B>(Values<Level, A> a, Values<Level, B> b) {
    for (int zeros = 0; zeros < (A + 1) * (B + 1); ++zeros) {
      const int inA = zeros % (A + 1);
      const int inB = zeros / (A + 1);
      for (int i = 0; i < A; ++i) a.at[i] = i < inA ? 0 : 1;
      for (int i = 0; i < B; ++i) b.at[i] = i < inB ? 0 : 1;
      const auto merged = merge(a, b);
      for (int i = 0; i < A + B; ++i)
        ASSERT_EQ(merged.at[i], i < inA + inB ? 0 : 1) << A << " and " << B;
    }
  };
  check(Values<Level, 2>{}, Values<Level, 3>{});
  check(Values<Level, 10>{}, Values<Level, 5>{});
  check(Values<Level, 15>{}, Values<Level, 10>{});
}

}  // namespace vxs::test
