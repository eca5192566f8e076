#pragma once

#include <span>

#include "volume/io/input_file.hpp"

// Short texts that change when a file does. Most go by sizes and times, and read no file.
namespace vxs {

/// 16 hexadecimal digits, the same on every machine.
std::string digestOf(std::string_view text);

/// A line with the file's size and time of modification. With `strict`, it also has the time of the
/// last change of any kind. No tool can set that one back, so it tells a file from another of the
/// same size and date that has taken its place.
std::string describeFile(const Path& file, bool strict);

/// The length and the CRC-32 of a file's contents. Unlike the others, it reads the file.
std::string checksumOfFile(const Path& path);

/// Strict, for files in this order. Empty if one is a folder, whose own time says too little.
std::string stampOfFiles(std::span<const Path> files);

}  // namespace vxs
