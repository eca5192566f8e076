// This program links the CUDA engine alone, which shows that the engine needs no OpenGL.

#include "cuda/kernels/kernel_table.hpp"
#include <gtest/gtest.h>
#include "cuda/engine/cuda.hpp"
#include "volume/compute/cpu/kernel_table.hpp"

namespace vxs::test {

TEST(KernelTables, BothEnginesDeclareTheSameKernels) {
  const auto& onCpu = cpu::kernelTable().references;
  EXPECT_TRUE(onCpu.isCoveredBy(cuda::kernelTable()));
  EXPECT_TRUE(cuda::kernelTable().references.isCoveredBy(onCpu));
  EXPECT_TRUE(cuda::kernelTable().specialisations.isCoveredBy(onCpu));
}

TEST(CudaEngine, StartsWithoutOpenGl) {
  const cuda::Probe probe = cuda::probe();
  if (!probe.device) GTEST_SKIP() << probe.problem;
  EXPECT_GT(cuda::makeEngine(*probe.device)->capacity(), 0U);
}

namespace {
struct One {};
struct Another {};
}  // namespace

template <typename Table, typename Function>
constexpr bool kSpecialisesOne = requires(Table table, Function run) {
  table.template specialise<One>(run);
};

static_assert(kSpecialisesOne<cpu::KernelTable, void (*)(const One&, const cpu::Launch&)>);
static_assert(!kSpecialisesOne<cpu::KernelTable, void (*)(const Another&, const cpu::Launch&)>);
static_assert(kSpecialisesOne<cuda::KernelTable, void (*)(const One&, const cuda::Launch&)>);
static_assert(!kSpecialisesOne<cuda::KernelTable, void (*)(const One&, const cpu::Launch&)>);

}  // namespace vxs::test
