#include "volume/io/npy/npy.hpp"

#include <fmt/format.h>

#include "volume/io/common/packed_array.hpp"
#include "volume/io/files/limits.hpp"

namespace vxs {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// The text of a value in the header, which is a Python dictionary of three simple values.
std::string_view valueIn(std::string_view header, std::string_view key) {
  const std::size_t found = header.find(key);
  const std::size_t colon = header.find(':', found);
  if (colon == std::string_view::npos) return {};
  const std::string_view rest = trim(header.substr(colon + 1));
  return rest.substr(0, rest.find_first_of(rest.starts_with('(') ? ")" : ",}"));
}

/// Parses a type such as `'<u2'`.
StoredType typeIn(std::string_view code, const Path& path) {
  constexpr std::string_view kKinds = "buif";
  constexpr std::array kNames{"uint", "uint", "int", "float"};
  std::optional<StoredType> type;
  if (code.size() == 5 && kKinds.find(code[2]) != std::string_view::npos)
    type =
        storedTypeNamed(fmt::format("{}{}", kNames.at(kKinds.find(code[2])), 8 * (code[3] - '0')));
  if (!type) {
    throw NotAVolume(
        path, fmt::format(
                  "its NumPy type is {:.30}, not real numbers; objects and records are never read",
                  printable(code)));
  }
  return type->inOrder(code[1] == '>' ? std::endian::big : std::endian::little);
}

VolumeReaders openNpy(const Path& path) {
  const auto file = std::make_shared<InputFile>(path);
  const std::string head = file->head(limits::kHeaderBytes / 16);
  if (!head.starts_with(kNpyMagic) || head.size() < 12)
    throw FileError(path, "not a NumPy file: it does not start with NUMPY");
  const std::size_t start = head[kNpyMagic.size()] == 1 ? 10 : 12;
  std::uint32_t length = 0;
  std::memcpy(&length, &head[8], start - 8);
  const std::string_view text = std::string_view(head).substr(start, length);
  const StoredType stored = typeIn(valueIn(text, "descr"), path);
  const auto lengths = parseNumbers(valueIn(text, "shape"), "(, L");
  if (text.size() < length || !lengths || lengths->size() > 32)
    throw FileError(path, "its NumPy header is damaged");
  std::vector<std::int64_t> shape;
  for (const double side : *lengths) shape.push_back(std::llround(std::clamp(side, -1e18, 1e18)));

  VolumeHeader header;
  header.files = {path};
  header.grid.spacingKnown = false;
  ArrayAxes axes = axesOfBareArray(shape, header);
  if (valueIn(text, "fortran_order") == "True") std::ranges::reverse(axes);
  return openPackedArray(header, axes, {file, start + length, stored});
}

}  // namespace

Format npyFormat() {
  return {.name = "NumPy",
          .suffixes = {".npy"},
          .hasSignature = [](std::string_view head) { return head.starts_with(kNpyMagic); },
          .open = byPath<openNpy>,
          .isGeneral = true,
          .reads =
              "[Bare arrays](#bare-arrays) of integers, floats or booleans, in C or Fortran order. "
              "An `.npz` file is a zip of them.",
          .refuses = "Objects (pickles), records and complex numbers."};
}

}  // namespace vxs
