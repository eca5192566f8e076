#pragma once

#include <span>

#include "volume/io/files/input_file.hpp"

// File fingerprints: short strings that change when a file does. Most use only sizes and times.
namespace vxs {

/// Hashes text to 16 hexadecimal digits, which are the same on every machine.
std::string digestOf(std::string_view text);

/// Returns a line with the file's size and modification time. With `strict`, it also has the ctime.
/// No tool can set the ctime back, so it reveals a replacement of the same size and date.
std::string describeFile(const Path& file, bool strict);

/// Reads a whole file, and returns its length and CRC-32.
std::string checksumOfFile(const Path& path);

/// Hashes the strict descriptions of `files`. Empty if one is a folder, whose times say little.
std::string fingerprintOfFiles(std::span<const Path> files);

}  // namespace vxs
