#pragma once

#include <any>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "volume/core/grid.hpp"

namespace vxs {

/// A step's whole-volume reductions, such as histograms, accumulated slab by slab out of core.
///
/// A step whose voxels depend on a reduction declares a reduction phase, which runs on all slabs
/// first, so the reduction is complete when the step itself asks for it. Any other reduction is
/// complete only in the last slab, so it may feed notices and measures, but not voxels.
class Reductions {
 public:
  using Numbers = std::vector<std::int64_t>;
  /// Adds the result of the earlier slabs to that of the latest.
  using Merge = void (*)(Numbers& latest, const Numbers& earlier);
  static void sum(Numbers& latest, const Numbers& earlier);
  static void max(Numbers& latest, const Numbers& earlier);

  /// Returns the reduction called `name`. `find` computes the contribution of the slices `own`, and
  /// is not called if those slices have been counted already.
  const Numbers& get(const std::string& name, Slices own, Merge merge,
                     const std::function<Numbers()>& find);

  /// Returns what follows from complete reductions, such as a fitted model. Only the first slab
  /// that asks calls `derive`.
  template <typename Derive>
  auto derived(const std::string& name, const Derive& derive) {
    std::any& known = derived_[name];
    if (!known.has_value()) known = derive();
    return std::any_cast<decltype(derive())>(known);
  }

 private:
  struct Reduction {
    Numbers numbers;
    int slices = 0;  ///< The number of slices counted so far. Slabs arrive in order.
  };

  std::map<std::string, Reduction> reductions_;
  std::map<std::string, std::any> derived_;
};

/// The position of the current slab within a larger volume that is processed out of core.
struct Slab {
  Grid whole;
  Slices held;  ///< The slices in memory, halo included. Results in the halo are wrong.
  Slices own;   ///< The held slices without the halo. Each slice belongs to one slab.
  Reductions* reductions = nullptr;  ///< The reductions of the step that is running.

  /// Returns `own` relative to the first slice in memory.
  Slices ownWithin() const { return {own.first - held.first, own.count}; }
};

/// Returns the grid of `slices` alone, with its origin moved so that they keep their position.
Grid slicesOf(Grid grid, Slices slices);

}  // namespace vxs
