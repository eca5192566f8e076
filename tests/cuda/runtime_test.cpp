#include <gmock/gmock.h>

#include <thread>

#include "cuda/engine/device.hpp"
#include "cuda/interop/mapping.hpp"
#include "cuda/runtime/buffer.hpp"
#include "cuda/runtime/copy.hpp"
#include "tests/cuda/gpu.hpp"
#include "tests/support/volumes.hpp"

namespace vxs::test {
namespace {

using namespace cuda;
using testing::AllOf;
using testing::HasSubstr;

// The assertions below check that misuse of arrays, mappings and copies does not compile.

template <typename Type>
constexpr bool kScopeBound =
    !std::is_copy_constructible_v<Type> && !std::is_move_constructible_v<Type>;
template <typename Owner>
concept LendsArray = requires(Owner&& owner, const GraphicsRegistration& registration) {
  std::forward<Owner>(owner).array(registration);
};
template <typename From, typename To>
concept Copies = requires(From from, To to, const Stream& stream) {
  copy(from, to, Int3{}, stream);
};

static_assert(kScopeBound<GraphicsRegistration> && kScopeBound<Mapping> && kScopeBound<Array> &&
              kScopeBound<gl::TextureAccess>);
static_assert(!std::is_constructible_v<void*, Array> &&
              !std::is_constructible_v<cudaArray_t, Array>);
static_assert(!std::is_default_constructible_v<Array::Key>, "only an owner makes an Array");
static_assert(LendsArray<Mapping&> && !LendsArray<Mapping>, "a temporary mapping lends nothing");
static_assert(Copies<MemoryCorner<const Level>, ArrayCorner> &&
              Copies<ArrayCorner, MemoryCorner<Level>>);
static_assert(!Copies<ArrayCorner, MemoryCorner<const Level>> && !Copies<Level*, ArrayCorner>);

class Runtime : public testing::Test {
 protected:
  void SetUp() override { makePlainEngine(backend_); }
  Engine& engine() const { return *backend_.engine; }

 private:
  gl::Backend backend_;
};

}  // namespace

TEST_F(Runtime, CopiesABoxThroughHostLinearAndPitchedMemory) {
  const Int3 size{37, 11, 6};
  const Int3 extent{13, 5, 3};
  const Volume source = noise(size, 1);
  const Stream stream;
  const OwnedArray first(size);
  const OwnedArray second({20, 9, 7});
  DeviceBuffer<Level> buffer;
  const Int3 linearSize{15, 8, 4};
  const std::span<Level> linear = buffer.reserve(voxelCount(linearSize));
  cudaPitchedPtr rows{};
  ASSERT_EQ(cudaMalloc3D(&rows, {19 * sizeof(Level), 7, 5}), cudaSuccess);
  const Int3 resultSize = extent + Int3{3, 2, 1};
  const auto result = std::make_shared<HostVolume>(resultSize);
  std::ranges::fill(result->voxels(), 7);

  copy(dense(source->voxels(), size, {21, 4, 2}), {first.array(), {3, 1, 1}}, extent, stream);
  copy({first.array(), {3, 1, 1}}, dense(linear, linearSize, {1, 2, 1}), extent, stream);
  copy(dense(linear, linearSize, {1, 2, 1}), {second.array(), {7, 4, 4}}, extent, stream);
  copy({second.array(), {7, 4, 4}}, pitched(rows, 5, {5, 1, 2}), extent, stream);
  copy(pitched(rows, 5, {5, 1, 2}), {first.array(), {24, 6, 0}}, extent, stream);
  copy({first.array(), {24, 6, 0}}, dense(result->voxels(), resultSize, {3, 2, 1}), extent, stream);
  stream.wait();
  cudaFree(rows.ptr);

  EXPECT_TRUE(
      sameVoxels(result, volumeFrom(resultSize, [&](Int3 at) {
                   return at.x < 3 || at.y < 2 || at.z < 1 ? 7 : voxel(source, at + Int3{18, 2, 1});
                 })));
  EXPECT_THROW(copy(dense(source->voxels(), size, {25, 0, 0}), {first.array()}, extent, stream),
               std::out_of_range);
  EXPECT_THROW(copy(dense(source->voxels(), size), {second.array(), {8, 0, 0}}, extent, stream),
               std::out_of_range);
}

// The source is pinned, because every driver reads pinned memory only when the copy executes.
TEST_F(Runtime, AnUploadTakesItsBytesAtOnce) {
  constexpr int kUploads = 5;
  const Stream stream;
  for (const std::size_t count : {3U, 50'000U, 1'000'000U}) {
    PinnedBuffer<Level> pinned;
    DeviceBuffer<Level> device;
    const std::span<Level> source = pinned.reserve(count);
    const std::span<Level> target = device.reserve(kUploads * count);
    const auto holdUp = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
    ASSERT_EQ(cudaLaunchHostFunc(stream.handle(), holdUp, nullptr), cudaSuccess);
    std::vector<Level> expected;
    for (Level turn = 0; turn < kUploads; ++turn) {
      std::ranges::fill(source, turn);
      stream.upload(&target[turn * count], std::as_bytes(source));
      expected.insert(expected.end(), count, turn);
    }
    std::ranges::fill(source, kMaxLevel);
    stream.wait();
    std::vector<Level> found(target.size());
    ASSERT_EQ(cudaMemcpy(found.data(), target.data(), target.size_bytes(), cudaMemcpyDeviceToHost),
              cudaSuccess);
    EXPECT_TRUE(found == expected) << count;
  }
}

TEST_F(Runtime, AVolumeTooLargeIsAnErrorAndTheEngineGoesOn) {
  EXPECT_THAT(errorOf<OutOfMemory>([&] {
                engine().allocate({{16384, 16384, 16384}});
              }),
              HasSubstr("16384x16384x16384"));
  EXPECT_THAT(errorOf([&] { engine().allocate({{16385, 1, 1}}); }), HasSubstr("16384 a side"));
  const Volume volume = noise({5, 4, 3}, 1);
  EXPECT_TRUE(sameVoxels(download(engine(), *engine().upload(volume, Role::Intensities)), volume));
}

TEST(Devices, SupportedDevicesAreChosenRoundRobin) {
  const std::vector<int> capabilities{90, 61, 75, 86};
  EXPECT_EQ(deviceSearchOrder(capabilities, 0), (std::vector{0, 2, 3}));
  EXPECT_EQ(deviceSearchOrder(capabilities, 1), (std::vector{2, 3, 0}));
  EXPECT_EQ(deviceSearchOrder(capabilities, 2), (std::vector{3, 0, 2}));
  EXPECT_EQ(deviceSearchOrder(capabilities, 3), (std::vector{0, 2, 3}));
  EXPECT_EQ(deviceSearchOrder({52, 61}, 1), (std::vector{0, 1}));
}

TEST(Driver, AnOldDriverIsReportedWithAdvice) {
  EXPECT_THAT(driverProblem(13000, 12020, "535.183.01").value_or(""),
              AllOf(HasSubstr("535.183.01 is too old"), HasSubstr("CUDA 12.2"),
                    HasSubstr("580 or newer"), HasSubstr("scripts/run")));
  EXPECT_THAT(driverProblem(12020, 11040, "470.2").value_or(""),
              AllOf(HasSubstr("525 or newer"), testing::Not(HasSubstr("scripts/run"))));
  EXPECT_THAT(driverProblem(13000, 0, "").value_or(""), HasSubstr("No NVIDIA driver"));
  EXPECT_THAT(driverProblem(13000, 0, "580.1").value_or(""), HasSubstr("libcuda"));
  EXPECT_EQ(driverProblem(12090, 12020, "535.183.01"), std::nullopt);
  EXPECT_EQ(driverProblem(12020, 13000, "580.1"), std::nullopt);
}

}  // namespace vxs::test
