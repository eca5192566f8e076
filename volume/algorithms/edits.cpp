#include "volume/algorithms/edits.hpp"

#include <utility>

#include "volume/compute/execution_context.hpp"
#include "volume/compute/kernels/edits.hpp"

namespace vxs {

ContentVersion versionOf(const Voxels* labels) {
  return labels != nullptr ? labels->version : ContentVersion::blank();
}

std::shared_ptr<Voxels> copyOfLabels(Engine& engine, Int3 size, const Voxels* labels,
                                     Progress& progress) {
  const ContentVersion wanted = versionOf(labels);
  std::shared_ptr<Voxels> copy = engine.recycle({size, Role::Labels}, wanted);
  // Reset the copy's version first, so that a cancelled copy is never taken for a valid one.
  const ContentVersion held = std::exchange(copy->version, {});
  for (const Box& box : staleBoxes(held, wanted, size)) {
    ExecutionContext{engine, progress}.run({kernels::CopyBox{box.origin}}, box.size,
                                           ExecutionContext::kVoxelCost,
                                           {nullptr, labels, copy.get()});
  }
  return copy;
}

Patch::Patch(Engine& engine, const Voxels* voxels, const Box& box, Progress& progress)
    : engine_(&engine),
      box_(box),
      memory_(bytes() > 0 ? engine.allocateScratch(bytes()) : nullptr) {
  ExecutionContext{engine, progress}.run(
      {kernels::SaveBox{box.origin, {static_cast<Level*>(memory_.get()), box.size}}}, box.size,
      ExecutionContext::kVoxelCost, {nullptr, voxels});
}

void Patch::applyTo(Voxels& voxels, Progress& progress) const {
  ExecutionContext{*engine_, progress}.run(
      {kernels::RestoreBox{box_.origin, {static_cast<Level*>(memory_.get()), box_.size}}},
      box_.size, ExecutionContext::kVoxelCost, {nullptr, nullptr, &voxels});
}

std::vector<Level> Patch::read() const {
  std::vector<Level> levels(voxelCount(box_.size));
  if (memory_) engine_->readScratch(memory_.get(), std::as_writable_bytes(std::span(levels)));
  return levels;
}

}  // namespace vxs
