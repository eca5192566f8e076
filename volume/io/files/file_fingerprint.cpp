#include "volume/io/files/file_fingerprint.hpp"

#include <fmt/core.h>
#include <libdeflate.h>
#include <sys/stat.h>

#include <vector>

namespace vxs {

std::string digestOf(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;  // the offset basis of the FNV-1a hash
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
  return fmt::format("{:016x}", hash);
}

std::string describeFile(const Path& file, bool strict) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return "missing\n";
  const timespec changed = strict ? status.st_ctim : timespec{};
  return fmt::format("{} {}.{} {}.{}\n", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, changed.tv_sec, changed.tv_nsec);
}

std::string checksumOfFile(const Path& path) {
  InputFile file(path);
  std::vector<std::byte> buffer(std::min<std::uint64_t>(file.size(), 1 << 20));
  std::uint32_t checksum = 0;
  for (std::uint64_t done = 0; done < file.size(); done += buffer.size()) {
    const auto part =
        std::span(buffer).first(std::min<std::uint64_t>(buffer.size(), file.size() - done));
    file.read(done, part);
    checksum = libdeflate_crc32(checksum, part.data(), part.size());
  }
  return fmt::format("{}:{:08x}", file.size(), checksum);
}

std::string fingerprintOfFiles(std::span<const Path> files) {
  std::string text;
  std::string description;
  for (std::size_t i = 0; i < files.size(); ++i) {
    // A file is listed once for each of its slices.
    if (i == 0 || files[i].native() != files[i - 1].native()) {
      if (std::error_code ignored; std::filesystem::is_directory(files[i], ignored)) return {};
      description = describeFile(files[i], true);
    }
    text += description;
  }
  return digestOf(text);
}

}  // namespace vxs
