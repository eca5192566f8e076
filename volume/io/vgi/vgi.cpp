#include "volume/io/vgi/vgi.hpp"

#include <fmt/format.h>

#include <utility>

#include "volume/io/common/data_files.hpp"
#include "volume/io/common/ini_file.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

using Keys = std::map<std::string, std::string>;

/// The parts of a description that concern its first volume.
struct Description {
  Path path;
  Keys representation;
  std::vector<Keys> files;
  Keys geometry;

  explicit Description(Path file) : path(std::move(file)) {
    std::string volume;
    std::string section;
    for (const IniEntry& entry : readIniFile(path)) {
      if (entry.section == "geometry") geometry.emplace(entry.key, entry.value);
      if (entry.section == "representation" && (representation.empty() || entry.block == volume)) {
        volume = entry.block;
        representation[entry.key] = entry.value;
      }
      if (!entry.section.starts_with("file")) continue;
      if (!representation.empty() && entry.block != volume)
        throw FileError(path, "a scene of several volumes; export each with a .vgi of its own");
      if (std::exchange(section, entry.section) != entry.section) files.emplace_back();
      files.back()[entry.key] = entry.value;
    }
    if (files.empty()) throw FileError(path, "not a VGI file: it has no section such as [file1]");
  }

  /// A file's own value, or else that of the whole volume.
  std::string valueOf(const Keys& file, const std::string& key) const {
    if (file.contains(key)) return file.at(key);
    return representation.contains(key) ? representation.at(key) : "";
  }

  [[noreturn]] void reject(const std::string& key, const std::string& value) const {
    throw FileError(path,
                    fmt::format("cannot read a volume with {} '{:.60}'", key, printable(value)));
  }

  glm::dvec3 vectorOf(const std::string& key, const std::string& value) const {
    std::string decimals = value;
    std::ranges::replace(decimals, ',', '.');
    const auto numbers = parseNumbers(decimals, " \t");
    if (!numbers || numbers->size() != 3 || std::ranges::min(*numbers) <= 0) reject(key, value);
    return {(*numbers)[0], (*numbers)[1], (*numbers)[2]};
  }

  Int3 sizeOf(const Keys& file) const {
    const glm::dvec3 sides = glm::min(vectorOf("size", valueOf(file, "size")), 1e18);
    if (sides != glm::floor(sides)) reject("size", valueOf(file, "size"));
    return checkedSize(std::llround(sides.x), std::llround(sides.y), std::llround(sides.z), path);
  }

  StoredType typeOf(const Keys& file) const {
    const std::string kind = lowerCase(valueOf(file, "datatype"));
    const std::string bits = valueOf(file, "bitsperelement");
    const char* name = kind == "float" ? "float" : (kind == "unsigned integer" ? "uint" : "int");
    const auto type = isAmong(kind, "float,unsigned integer,signed integer,integer")
                          ? storedTypeNamed(name + bits)
                          : std::nullopt;
    if (!type) reject("datatype", fmt::format("{}, of {} bits", kind, bits));
    return type->inOrder(lowerCase(valueOf(file, "endian")).starts_with("big")
                             ? std::endian::big
                             : std::endian::little);
  }

  /// The name may be a whole path on the computer that wrote it, or the pair may have been renamed.
  Path dataOf(const Keys& file) const {
    if (const std::string format = lowerCase(valueOf(file, "fileformat"));
        !format.empty() && format != "raw")
      throw FileError(path,
                      fmt::format("it lists {:.20} files, and not raw voxels; open their folder",
                                  printable(format)));
    const std::string name = valueOf(file, "name");
    const Path named = path.parent_path() / split(name, "/\\").back();
    const Path twin = sidecarPathOf(path, ".vol");
    std::error_code ignored;
    return files.size() == 1 && !std::filesystem::is_regular_file(named, ignored) &&
                   std::filesystem::exists(twin, ignored)
               ? twin
               : named;
  }

  void readSpacing(Grid& grid) const {
    const auto unit = millimetresIn(geometry.contains("unit") ? geometry.at("unit") : "");
    if (geometry.contains("resolution"))
      grid.spacing = vectorOf("resolution", geometry.at("resolution")) * unit.value_or(1);
    grid.spacingKnown = unit && geometry.contains("resolution");
  }
};

VolumeReaders openVgi(const Path& given) {
  const bool isData = hasSuffix(given, ".vol");
  const Path path = isData ? sidecarPathOf(given, ".vgi") : given;
  if (std::error_code ignored; isData && !std::filesystem::exists(path, ignored)) return {};
  const Description description(path);
  const Keys& first = description.files.front();
  const Int3 part = description.sizeOf(first);
  const StoredType stored = description.typeOf(first);
  const std::string skip = description.valueOf(first, "skipheader");
  const std::int64_t offset = skip.empty() ? 0 : parseInteger(skip).value_or(-1);
  if (offset < 0 || offset > limits::kVoxels) description.reject("SkipHeader", skip);

  std::vector<Path> files;
  for (const Keys& file : description.files) {
    if (description.sizeOf(file) != part || description.typeOf(file) != stored)
      throw FileError(path, "its data files differ in size or type");
    files.push_back(description.dataOf(file));
  }
  // The user's choice of file counts, even if the description was copied from another.
  if (isData && files.size() == 1) files = {given};
  VolumeHeader header;
  header.files = {path};
  header.files.insert(header.files.end(), files.begin(), files.end());
  description.readSpacing(header.grid);
  const ArrayAxes axes = axesOf(checkedSize(part.x, part.y, part.z * std::ssize(files), path));
  return openPackedArray(header, axes,
                         joinDataFiles(path, files, bytesOfArray(axes, stored),
                                       [=](const Path& file, std::uint64_t bytes) {
                                         return openUncompressed(file, offset, bytes, stored);
                                       }));
}

}  // namespace

Format vgiFormat() {
  return {.name = "VGI",
          .suffixes = {".vgi"},
          .otherSuffixes = {".vol"},
          .open = byPath<openVgi>,
          .reads =
              "Volume Graphics' description of raw voxels in one file or several, with their size "
              "and unit. Either file opens the volume.",
          .refuses = "Scenes of several volumes, and lists of pictures."};
}

}  // namespace vxs
