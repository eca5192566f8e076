#pragma once

#include "volume/compute/engine.hpp"
#include "volume/compute/kernels/access.hpp"
#include "volume/compute/slab.hpp"

// The interface through which algorithms launch kernels on the CPU or on CUDA. Voxels stay with the
// engine; only counts and small tables cross to the host.
namespace vxs {

class StepCache;

/// An array in an engine's scratch memory. Only kernels may dereference its address.
template <typename Element>
class Scratch {
 public:
  /// Allocates `count` uninitialised elements. Throws `OutOfMemory`.
  Scratch(Engine& engine, std::int64_t count)
      : engine_(&engine),
        count_(count),
        memory_(count > 0 ? engine.allocateScratch(bytes()) : nullptr) {}
  Scratch(Engine& engine, const std::vector<Element>& contents)
      : Scratch(engine, std::ssize(contents)) {
    if (count_ > 0) engine.writeScratch(address(), std::as_bytes(std::span(contents)));
  }

  static Scratch zeroed(Engine& engine, std::int64_t count) {
    Scratch scratch(engine, count);
    scratch.clear();
    return scratch;
  }

  /// Returns null for an empty array.
  Element* address() const { return static_cast<Element*>(memory_.get()); }
  std::int64_t count() const { return count_; }
  void clear() {
    if (count_ > 0) engine_->clearScratch(address(), bytes());
  }
  std::vector<Element> read() const { return read(0, count_); }
  std::vector<Element> read(std::int64_t first, std::int64_t end) const {
    std::vector<Element> contents(end - first);
    if (end > first)
      engine_->readScratch(address() + first, std::as_writable_bytes(std::span(contents)));
    return contents;
  }

 private:
  std::size_t bytes() const { return count_ * sizeof(Element); }

  Engine* engine_;
  std::int64_t count_;
  std::shared_ptr<void> memory_;
};

/// Scratch memory with an element for each voxel of `size`.
template <typename Element>
struct Field {
  Field(Engine& engine, Int3 voxels) : size(voxels), memory(engine, voxelCount(voxels)) {}

  kernels::FieldView<Element> view() const { return {memory.address(), size}; }

  Int3 size;
  Scratch<Element> memory;
};

/// A set of labels in the engine's memory, for kernels. An empty list passes every label, even 0.
class LabelSet {
 public:
  LabelSet(Engine& engine, std::span<const Level> labels) : bits_(engine, labelBits(labels)) {}

  LabelFilter filter() const { return {bits_.address()}; }

 private:
  Scratch<std::uint32_t> bits_;
};

/// An algorithm's context: the engine, the progress report and, out of core, the current slab.
struct ExecutionContext {
  /// Rough instruction counts of a simple kernel, for one voxel and for one 32-voxel mask word.
  static constexpr double kVoxelCost = 40;
  static constexpr double kWordCost = 32 * kVoxelCost;
  /// The instruction count per voxel of an optimised kernel that is limited by memory bandwidth.
  static constexpr double kPointwiseCost = 20;

  Engine& engine;
  Progress& progress;
  const Slab* slab = nullptr;  ///< Null unless the volumes are part of a larger one.
  /// Receives what `choose` records, unless null.
  std::map<std::string, double>* chosen = nullptr;
  StepCache* cache = nullptr;  ///< Null unless the step is likely to run again.

  /// Records a value that the step worked out from the voxels, for the user, and returns it.
  double choose(std::string_view name, double value) const {
    if (chosen != nullptr) (*chosen)[std::string(name)] = value;
    return value;
  }

  /// Returns the grid of the whole volume: `present` itself, unless this is a slab.
  Grid whole(const Grid& present) const { return slab != nullptr ? slab->whole : present; }
  /// The index in the whole volume of the first slice in memory.
  int firstSlice() const { return slab != nullptr ? slab->held.first : 0; }
  /// The part of a volume or mask of `size` that reductions count: a slab without its halo.
  Box own(Int3 size) const {
    return slab != nullptr ? boxOf(slab->ownWithin(), size) : wholeBox(size);
  }
  /// Returns a whole-volume reduction, of which `find` computes this slab's part. See `Reductions`.
  Reductions::Numbers reduction(const std::string& name, Reductions::Merge merge,
                                const std::function<Reductions::Numbers()>& find) const {
    return slab != nullptr ? slab->reductions->get(name, slab->own, merge, find) : find();
  }
  /// See `Reductions::derived`.
  auto derived(const std::string& name, const auto& derive) const {
    return slab != nullptr ? slab->reductions->derived(name, derive) : derive();
  }

  void run(const KernelCall& kernel, Int3 items, double cost, const Operands& operands = {}) const {
    if (voxelCount(items) > 0) engine.launch(kernel, operands, wholeBox(items), cost, progress);
  }
  /// Like `run`, but skips the slab's halo, so that a reduction counts each voxel once.
  void runReduction(const KernelCall& kernel, Int3 items, double cost,
                    const Operands& operands = {}) const {
    engine.launch(kernel, operands, own(items), cost, progress);
  }

  /// Allocates a volume and runs `kernel` once per voxel to fill it.
  VoxelsPtr make(const Layout& layout, const KernelCall& kernel, const Voxels* values,
                 const Voxels* labels = nullptr, double cost = kVoxelCost) const {
    auto out = engine.allocate(layout);
    run(kernel, layout.size, cost, {values, labels, out.get()});
    return out;
  }
};

}  // namespace vxs
