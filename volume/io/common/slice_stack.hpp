#pragma once

// Volumes with a file for each slice.

#include "volume/io/common/reader.hpp"

namespace vxs {

/// Files whose names differ in only one number, sorted by that number.
struct NumberedRun {
  std::multimap<std::uint64_t, Path> files;
  bool hasSiblings = false;  ///< Whether other channels or time points are named like it.

  const Path& first() const { return files.begin()->second; }
  /// The smallest difference between two numbers; 0 if two are equal, or if there is one file.
  std::uint64_t stride() const;
};

/// Groups files into numbered sequences. A file that stands alone makes a sequence of one.
std::vector<NumberedRun> numberedRuns(const std::vector<Path>& paths);

/// Completes the header of a run's first slice for the whole stack: its files, its size, a gap for
/// each skipped number, and the spacing from a scanner's log.
VolumeHeader headerOfStack(VolumeHeader first, const NumberedRun& run);

/// Makes a reader that calls `decode` for each slice, on all cores.
std::shared_ptr<VolumeReader> makeSliceReader(
    VolumeHeader header,
    std::function<void(const VolumeHeader&, int z, std::span<std::byte> out)> decode);

/// Throws a `FileError` unless slice `z`, from `file`, has the size and type of the first.
void requireLikeFirstSlice(const VolumeHeader& header, int z, const Path& file, Int3 size,
                           SampleType type);

}  // namespace vxs
