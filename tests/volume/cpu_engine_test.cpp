#include "volume/cpu/cpu_engine.hpp"

#include <algorithm>

#include "tests/support/engine_contract.hpp"
#include "volume/engine/median_network.hpp"

namespace vxs::test {

INSTANTIATE_TEST_SUITE_P(Engines, EngineContract,
                         testing::Values(EngineUnderTest{
                             "Cpu", false,
                             [](gl::Backend& backend) { backend.engine = cpu::makeEngine(); }}),
                         EngineTest::nameOf);

// A network of minima and maxima that is right for all inputs of zeros and ones is right for all.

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

// A network that sorts all lists of zeros and ones sorts any.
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
