#pragma once

#include <optional>
#include <vector>

#include "volume/core/box.hpp"

namespace vxs {

/// Identifies the contents of a volume, and remembers the last few edits that led to them. A copy
/// of a related version, in any kind of memory, can then be updated by copying only some boxes.
class ContentVersion {
 public:
  /// Makes a new version that is unrelated to any other.
  ContentVersion();
  /// The version of a volume that is all zeros.
  static ContentVersion blank();

  /// The version that results when only the voxels of `changed` are written.
  ContentVersion after(const Box& changed) const;

  /// Equal numbers mean equal voxels. Never 0.
  std::uint64_t number() const { return number_; }
  /// Returns the edited box if this version is exactly one edit after `before`.
  std::optional<Box> editSince(const ContentVersion& before) const;
  /// Boxes outside which both versions have equal voxels, or nothing if no relation is known.
  std::optional<std::vector<Box>> differenceFrom(const ContentVersion& other) const;

 private:
  struct Edit {
    std::uint64_t from = 0;
    Box box;
  };

  explicit ContentVersion(std::uint64_t number) : number_(number) {}
  std::uint64_t ancestor(std::size_t generations) const;

  std::uint64_t number_;
  std::vector<Edit> edits_;  ///< The most recent edit comes first.
};

/// The boxes to copy to update a volume of `size` from version `held` to `wanted`. Returns the
/// whole volume if the two are unrelated or that is no more work. No returned box is empty.
std::vector<Box> staleBoxes(const ContentVersion& held, const ContentVersion& wanted, Int3 size);
std::int64_t voxelCount(const std::vector<Box>& boxes);

}  // namespace vxs
