#include "python/src/dlpack.hpp"

#include <fmt/core.h>

#include "cuda/engine/cuda.hpp"

namespace nb = nanobind;

namespace vxs::python {
namespace {

using Code = nb::dlpack::dtype_code;

ElementType elementTypeOf(const nb::dlpack::dtype& type) {
  using enum ElementType;
  static const std::map<std::pair<Code, int>, ElementType> known{
      {{Code::Bool, 8}, Bool},      {{Code::UInt, 8}, Uint8},       {{Code::Int, 8}, Int8},
      {{Code::UInt, 16}, Uint16},   {{Code::Int, 16}, Int16},       {{Code::UInt, 32}, Uint32},
      {{Code::Int, 32}, Int32},     {{Code::UInt, 64}, Uint64},     {{Code::Int, 64}, Int64},
      {{Code::Float, 16}, Float16}, {{Code::Bfloat, 16}, BFloat16}, {{Code::Float, 32}, Float32},
      {{Code::Float, 64}, Float64}};
  const auto found = known.find({static_cast<Code>(type.code), type.bits});
  if (found == known.end() || type.lanes != 1)
    throw UsageError("the array's type must be boolean, an integer, or a float of 16 to 64 bits");
  return found->second;
}

}  // namespace

ArrayView viewOf(const InputArray& array, const SharedEngine& engine) {
  const bool isOnGpu = array.device_type() == nb::device::cuda::value ||
                       array.device_type() == nb::device::cuda_managed::value;
  if (engine.gpu() != (isOnGpu ? std::optional(array.device_id()) : std::nullopt))
    throw UsageError("the array is on another device than the engine");
  const std::size_t axes = array.ndim();
  if (axes != 2 && axes != 3)
    throw UsageError(
        fmt::format("the array must have 3 axes, or 2 for one slice, and it has {}", axes));
  const auto lengthOf = [&](std::size_t axis) {
    const std::size_t length = axis < axes ? array.shape(axes - 1 - axis) : 1;
    if (length < 1 || length > kMaxSide)
      throw UsageError(fmt::format(
          "each axis of the array must have 1 to {} voxels, and one has {}", kMaxSide, length));
    return static_cast<int>(length);
  };
  const auto strideOf = [&](std::size_t axis) {
    return axis < axes ? array.stride(axes - 1 - axis) : 0;
  };
  // Only the kernels that are given a writable array write to it.
  return {const_cast<void*>(array.data()),
          {lengthOf(0), lengthOf(1), lengthOf(2)},
          {strideOf(0), strideOf(1), strideOf(2)},
          elementTypeOf(array.dtype())};
}

OutputArray allocateOnGpu(SharedEngine& engine, Int3 size, SampleType type) {
  using Memory = std::shared_ptr<void>;
  auto memory = std::make_unique<Memory>();
  engine.run("Allocating", [&](const ExecutionContext& /*context*/) {
    *memory = cuda::allocateForExport(voxelCount(size) * bytesOf(type));
  });
  void* data = memory->get();
  const nb::capsule owner(memory.release(),
                          [](void* held) noexcept { delete static_cast<Memory*>(held); });
  const auto length = [](int side) { return static_cast<std::size_t>(side); };
  return {data,
          {length(size.z), length(size.y), length(size.x)},
          owner,
          {},
          withSampleType(type, []<typename Sample>(Sample) { return nb::dtype<Sample>(); }),
          nb::device::cuda::value,
          engine.gpu().value()};
}

}  // namespace vxs::python
