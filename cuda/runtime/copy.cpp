#include "cuda/runtime/copy.hpp"

namespace vxs::cuda {
namespace {

template <typename Triple>
Triple triple(Int3 value) {
  return {static_cast<std::size_t>(value.x), static_cast<std::size_t>(value.y),
          static_cast<std::size_t>(value.z)};
}

}  // namespace

CopyPlan::CopyPlan(const ArrayCorner& array, const MemoryCorner<const void>& memory, Int3 extent)
    : array_(array.handle()),
      arrayPosition_(triple<cudaPos>(array.origin)),
      extent_(triple<cudaExtent>(extent)) {
  const std::size_t voxel = bytesOf(array.array.type());
  if (memory.rowBytes < memory.size.x * voxel ||
      !fitsIn({array.origin, extent}, array.array.size()) ||
      !fitsIn({memory.origin, extent}, memory.size)) {
    throw std::out_of_range("a copied box leaves its volume");
  }
  // Offset the pointer to the box. When the other side is an array, the runtime does not treat a
  // position's x as bytes, although its manual says that it does.
  const Int3 padded{static_cast<int>(memory.rowBytes / voxel), memory.size.y, memory.size.z};
  memory_ = {static_cast<std::byte*>(const_cast<void*>(memory.voxels)) +
                 voxel * linearIndex(memory.origin, padded),
             memory.rowBytes, extent.x * voxel, static_cast<std::size_t>(memory.size.y)};
}

void CopyPlan::toArray(const Stream& stream) const {
  const cudaMemcpy3DParms plan{nullptr,        {}, memory_, array_,
                               arrayPosition_, {}, extent_, cudaMemcpyDefault};
  check(cudaMemcpy3DAsync(&plan, stream.handle()), "copy voxels into an array");
}

void CopyPlan::toMemory(const Stream& stream) const {
  const cudaMemcpy3DParms plan{array_, arrayPosition_, {},      nullptr,
                               {},     memory_,        extent_, cudaMemcpyDefault};
  check(cudaMemcpy3DAsync(&plan, stream.handle()), "copy voxels out of an array");
}

void copy(const ArrayCorner& from, const ArrayCorner& to, Int3 extent, const Stream& stream) {
  if (!fitsIn({from.origin, extent}, from.array.size()) ||
      !fitsIn({to.origin, extent}, to.array.size()))
    throw std::out_of_range("a copied box leaves its volume");
  const cudaMemcpy3DParms plan{from.handle(),
                               triple<cudaPos>(from.origin),
                               {},
                               to.handle(),
                               triple<cudaPos>(to.origin),
                               {},
                               triple<cudaExtent>(extent),
                               cudaMemcpyDefault};
  check(cudaMemcpy3DAsync(&plan, stream.handle()), "copy voxels between arrays");
}

}  // namespace vxs::cuda
