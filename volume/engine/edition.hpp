#pragma once

#include <optional>
#include <vector>

#include "volume/core/box.hpp"

namespace vxs {

/// Names what a volume holds, and remembers the last few edits that led to it. So a copy of a
/// related edition, in any kind of memory, can be brought up to date box by box.
class Edition {
 public:
  /// Unlike any other.
  Edition();
  /// Of a volume of zeros.
  static Edition blank();

  /// The edition that results when only the voxels of `changed` are written.
  Edition after(const Box& changed) const;

  /// Equal numbers mean equal voxels. Never 0.
  std::uint64_t number() const { return number_; }
  /// The box that was written, if this is `before` after one edit.
  std::optional<Box> editSince(const Edition& before) const;
  /// Boxes outside which the two are equal. Nothing if they are not known to be related.
  std::optional<std::vector<Box>> differenceFrom(const Edition& other) const;

 private:
  struct Edit {
    std::uint64_t from = 0;
    Box box;
  };

  explicit Edition(std::uint64_t number) : number_(number) {}
  std::uint64_t ancestor(std::size_t generations) const;

  std::uint64_t number_;
  std::vector<Edit> edits_;  ///< The latest first.
};

/// What must be copied to make a volume of this `size` that holds one edition hold another: some
/// boxes, or one that is the whole. None is empty.
std::vector<Box> staleBoxes(const Edition& held, const Edition& wanted, Int3 size);
std::int64_t voxelCount(const std::vector<Box>& boxes);

}  // namespace vxs
