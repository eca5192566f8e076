// Checks the attributes in an object header of version 1, which has no checksum. The library trusts
// their lengths, and would read past the end of a header that is damaged.

#include <deque>

#include "volume/io/hdf5/objects.hpp"

namespace vxs::hdf5 {
namespace {

/// A little-endian field. Bytes past the end of `bytes` count as zero.
std::uint64_t fieldOf(std::string_view bytes, std::size_t offset, std::size_t width) {
  std::uint64_t value = 0;
  const std::string_view field = bytes.substr(std::min(offset, bytes.size()), width);
  field.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

/// The number of elements of a dataspace message, or nothing if its axes do not fit in it.
std::optional<double> elementsOf(std::string_view space, std::size_t lengthBytes) {
  constexpr std::uint64_t kNullSpace = 2;
  const bool isFirstVersion = fieldOf(space, 0, 1) == 1;
  const std::size_t rank = fieldOf(space, 1, 1);
  const std::size_t lists = 1 + (fieldOf(space, 2, 1) & 1U);  // the lengths, then any maxima
  const std::size_t start = isFirstVersion ? 8 : 4;
  if (start + lists * rank * lengthBytes > space.size()) return std::nullopt;
  double count = !isFirstVersion && fieldOf(space, 3, 1) == kNullSpace ? 0 : 1;
  for (std::size_t axis = 0; axis < rank; ++axis)
    count *= static_cast<double>(fieldOf(space, start + axis * lengthBytes, lengthBytes));
  return count;
}

/// Whether an attribute message holds the name, datatype, dataspace and values that it declares.
bool isWholeAttribute(std::string_view message, std::size_t lengthBytes) {
  const std::uint64_t version = fieldOf(message, 0, 1);
  std::array<std::string_view, 3> parts;
  std::size_t end = version < 3 ? 8 : 9;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::size_t length = fieldOf(message, 2 + 2 * i, 2);
    const std::size_t start = end;
    end += version == 1 ? (length + 7) / 8 * 8 : length;
    if (end > message.size()) return false;
    parts.at(i) = message.substr(start, length);
  }
  const auto [name, type, space] = parts;
  if (!name.ends_with('\0')) return false;
  const bool sharesTypeOrSpace = version > 1 && fieldOf(message, 1, 1) != 0;
  if (sharesTypeOrSpace) return true;
  const std::optional<double> elements = elementsOf(space, lengthBytes);
  return elements && *elements * static_cast<double>(fieldOf(type, 4, 4)) <=
                         static_cast<double>(message.size() - end);
}

}  // namespace

void requireWholeAttributes(const Object& object) {
  constexpr std::uint64_t kAttribute = 0x0C;
  constexpr std::uint64_t kContinuation = 0x10;
  constexpr std::uint64_t kSharedFlag = 2;
  constexpr std::size_t kPrefixBytes = 16;
  constexpr std::size_t kMessageHeadBytes = 8;

  const Object::Addressing sizes = object.addressing();
  H5O_info_t info{};
  if (H5Oget_info2(object.id(), &info, H5O_INFO_BASIC) < 0) object.fail();
  InputFile file(object.file());
  const auto bytesAt = [&](std::uint64_t address, std::uint64_t length) {
    file.requireLength(length);
    std::string bytes(length, '\0');
    file.read(sizes.base + address, std::as_writable_bytes(std::span(bytes)));
    return bytes;
  };
  const std::string prefix = bytesAt(info.addr, kPrefixBytes);
  if (fieldOf(prefix, 0, 1) != 1) return;

  // The library has already followed these blocks to their end, so they form no cycle.
  std::deque blocks{bytesAt(info.addr + kPrefixBytes, fieldOf(prefix, 8, 4))};
  for (; !blocks.empty(); blocks.pop_front()) {
    for (std::string_view rest = blocks.front(); rest.size() >= kMessageHeadBytes;) {
      const std::uint64_t kind = fieldOf(rest, 0, 2);
      const bool isShared = (fieldOf(rest, 4, 1) & kSharedFlag) != 0;
      const std::string_view body = rest.substr(kMessageHeadBytes, fieldOf(rest, 2, 2));
      if (kind == kAttribute && !isShared && !isWholeAttribute(body, sizes.lengthBytes))
        throw FileError(object.file(),
                        "the HDF5 file is truncated or damaged (an attribute overruns its header)");
      if (kind == kContinuation)
        blocks.push_back(bytesAt(fieldOf(body, 0, sizes.addressBytes),
                                 fieldOf(body, sizes.addressBytes, sizes.lengthBytes)));
      rest.remove_prefix(kMessageHeadBytes + body.size());
    }
  }
}

}  // namespace vxs::hdf5
