#pragma once

#include "volume/io/files/input_file.hpp"

// Limits on input files, as docs/formats.md lists them. `kMaxSide` is in grid.hpp.
namespace vxs::limits {

inline constexpr std::int64_t kVoxels = 1'000'000'000'000;
/// The slices of all volumes in one array.
inline constexpr int kSlices = 2'000'000;
/// The maximum position or spacing. The minimum spacing is its inverse.
inline constexpr double kMillimetres = 1e12;
inline constexpr std::size_t kTextBytes = 64'000'000;
inline constexpr std::size_t kHeaderBytes = 1 << 20;
inline constexpr std::size_t kFiles = 500'000;
/// The maximum nesting depth of JSON and DICOM sequences, whose parsers are recursive.
inline constexpr int kNesting = 200;
/// The maximum compression ratio accepted, which is the best that deflate can achieve.
inline constexpr std::uint64_t kMaxCompressionRatio = 1032;
/// Up to this decoded size any ratio is accepted, as other codecs beat deflate on blank slices.
inline constexpr std::uint64_t kUncheckedExpansionBytes = 64'000'000;

/// Throws a `FileError` if `stored` bytes, compressed or not, are too few to give `decoded` ones.
void requirePlausibleSize(const Path& file, std::uint64_t stored, bool isCompressed,
                          std::uint64_t decoded);
void requireFileCountWithinLimit(const Path& holder, std::size_t count);
/// Returns `text` unchanged, or throws `std::invalid_argument` if its JSON is nested too deeply.
std::string_view depthLimitedJson(std::string_view text);

}  // namespace vxs::limits
