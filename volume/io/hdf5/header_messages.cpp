#include "volume/io/hdf5/header_messages.hpp"

#include <hdf5.h>

#include <algorithm>
#include <bit>

#include "volume/io/files/limits.hpp"

namespace vxs::hdf5 {
namespace {

std::uint64_t roundedUp(std::uint64_t length, std::size_t alignment) {
  return (length + alignment - 1) / alignment * alignment;
}

/// The first eight bytes of a datatype message.
struct TypeHead {
  explicit TypeHead(Fields& fields) {
    const std::uint64_t first = fields.number(1);
    kind = first & 0xFU;
    version = first >> 4U;
    classBits = fields.number(3);
    size = fields.number(4);
  }

  std::uint64_t members() const { return classBits & 0xFFFFU; }
  std::size_t nameAlignment() const { return version < 3 ? 8 : 1; }

  std::uint64_t kind = 0;
  std::uint64_t version = 0;
  std::uint64_t classBits = 0;
  std::uint64_t size = 0;
};

// NOLINTBEGIN(misc-no-recursion): datatypes nest, and `readDatatype` limits the depth.
bool readCompoundMembers(Fields& fields, const TypeHead& head, int depth) {
  constexpr std::size_t kOldDimensionBytes = 27;
  for (std::uint64_t i = 0; i < head.members() && fields.areSound(); ++i) {
    fields.skipName(head.nameAlignment());
    fields.bytes(head.version < 3 ? 4 : roundedUp(std::bit_width(head.size), 8) / 8);  // the offset
    if (head.version == 1) {
      const std::uint64_t rank = fields.number(1);
      Fields dimensions(fields.bytes(kOldDimensionBytes));
      dimensions.bytes(11);
      for (std::uint64_t axis = 0; axis < rank; ++axis) fields.expect(dimensions.number(4) > 0);
    }
    if (!readDatatype(fields, depth + 1)) return false;
  }
  return true;
}

bool readEnumeration(Fields& fields, const TypeHead& head, int depth) {
  const std::optional<std::uint64_t> base = readDatatype(fields, depth + 1);
  if (!base) return false;
  fields.expect(*base == head.size);
  for (std::uint64_t i = 0; i < head.members() && fields.areSound(); ++i)
    fields.skipName(head.nameAlignment());
  fields.bytes(head.members() * head.size);
  return true;
}

bool readTypeProperties(Fields& fields, const TypeHead& head, int depth) {
  const auto skip = [&](std::uint64_t length) {
    fields.bytes(length);
    return true;
  };
  switch (head.kind) {
    case H5T_STRING:
    case H5T_REFERENCE:
      return true;
    case H5T_TIME:
      return skip(2);
    case H5T_INTEGER:
    case H5T_BITFIELD:
      return skip(4);
    case H5T_FLOAT:
      return skip(12);
    case H5T_OPAQUE:
      return skip(head.classBits & 0xFFU);
    case H5T_COMPOUND:
      return readCompoundMembers(fields, head, depth);
    case H5T_ENUM:
      return readEnumeration(fields, head, depth);
    case H5T_ARRAY: {
      const std::uint64_t rank = fields.number(1);
      fields.bytes(head.version < 3 ? 3 + 8 * rank : 4 * rank);
      [[fallthrough]];
    }
    case H5T_VLEN:
      return readDatatype(fields, depth + 1).has_value();
    default:
      return false;
  }
}

}  // namespace

std::optional<std::uint64_t> readDatatype(Fields& fields, int depth) {
  const TypeHead head(fields);
  fields.expect(head.size > 0 && depth < limits::kNesting);
  const bool isKnown = fields.areSound() && head.version >= 1 && head.version <= 3 &&
                       readTypeProperties(fields, head, depth);
  return isKnown ? std::optional(head.size) : std::nullopt;
}
// NOLINTEND(misc-no-recursion)

void Fields::expect(bool isRight) {
  if (isRight) return;
  areSound_ = false;
  rest_ = {};
}

std::string_view Fields::bytes(std::uint64_t count) {
  expect(count <= rest_.size());
  const std::string_view field = rest_.substr(0, count);
  rest_.remove_prefix(field.size());
  return field;
}

std::uint64_t Fields::number(std::size_t width) {
  std::uint64_t value = 0;
  bytes(width).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

void Fields::skipName(std::size_t alignment) {
  bytes(roundedUp(std::min(rest_.find('\0'), rest_.size()) + 1, alignment));
}

Dataspace readDataspace(Fields& fields, std::size_t lengthBytes) {
  const std::uint64_t version = fields.number(1);
  Dataspace space{fields.number(1), 1};
  const bool hasMaxima = (fields.number(1) & 1U) != 0;
  if (version == 1)
    fields.bytes(5);
  else if (fields.number(1) == H5S_NULL)
    space.elements = 0;
  for (std::size_t axis = 0; axis < space.rank; ++axis)
    space.elements *= static_cast<double>(fields.number(lengthBytes));
  if (hasMaxima) fields.bytes(space.rank * lengthBytes);
  return space;
}

Layout readLayout(Fields& fields, std::size_t addressBytes) {
  const std::uint64_t version = fields.number(1);
  std::uint64_t sides = version < 3 ? fields.number(1) : 0;
  if (fields.number(1) != H5D_CHUNKED || version > 3) return {};
  if (version < 3)
    fields.bytes(5);
  else
    sides = fields.number(1);
  const std::string_view address = fields.bytes(addressBytes);
  // The last side is the size of an element.
  fields.expect(sides > 1);
  for (std::uint64_t i = 0; i < sides; ++i) fields.expect(fields.number(4) > 0);
  if (address.find_first_not_of('\xFF') == std::string_view::npos) return {sides - 1, std::nullopt};
  return {sides - 1, Fields(address).number(addressBytes)};
}

void readAttribute(Fields& fields, std::size_t lengthBytes) {
  constexpr std::uint64_t kSharesType = 1;
  constexpr std::uint64_t kSharesSpace = 2;
  const std::uint64_t version = fields.number(1);
  const std::uint64_t reservedOrFlags = fields.number(1);
  const std::uint64_t flags = version == 1 ? 0 : reservedOrFlags;
  Fields lengths(fields.bytes(version < 3 ? 6 : 7));
  const auto nextPart = [&] {
    const std::uint64_t length = lengths.number(2);
    return fields.bytes(roundedUp(length, version == 1 ? 8 : 1)).substr(0, length);
  };
  fields.expect(nextPart().ends_with('\0'));
  Fields type(nextPart());
  Fields space(nextPart());
  const std::uint64_t size = (flags & kSharesType) != 0 ? 0 : readDatatype(type).value_or(0);
  const double count = (flags & kSharesSpace) != 0 ? 0 : readDataspace(space, lengthBytes).elements;
  fields.expect(type.areSound() && space.areSound() &&
                count * static_cast<double>(size) <= static_cast<double>(fields.bytesLeft()));
}

void readFilterPipeline(Fields& fields) {
  const bool isFirstVersion = fields.number(1) == 1;
  const std::uint64_t filters = fields.number(1);
  if (isFirstVersion) fields.bytes(6);
  for (std::uint64_t i = 0; i < filters; ++i) {
    const bool isNamed = fields.number(2) >= H5Z_FILTER_RESERVED || isFirstVersion;
    const std::uint64_t nameBytes = isNamed ? fields.number(2) : 0;
    fields.bytes(2);  // the flags
    const std::uint64_t parameters = fields.number(2);
    if (nameBytes > 0) fields.expect(fields.bytes(nameBytes).find('\0') != std::string_view::npos);
    fields.bytes(roundedUp(4 * parameters, isFirstVersion ? 8 : 1));
  }
}

void readLink(Fields& fields, std::size_t addressBytes) {
  constexpr std::uint64_t kHasOrder = 4;
  constexpr std::uint64_t kHasKind = 8;
  constexpr std::uint64_t kHasCharacterSet = 16;
  fields.bytes(1);  // the version
  const std::uint64_t flags = fields.number(1);
  const std::uint64_t kind = fields.number((flags & kHasKind) != 0 ? 1 : 0);
  if ((flags & kHasOrder) != 0) fields.bytes(8);
  if ((flags & kHasCharacterSet) != 0) fields.bytes(1);
  fields.bytes(fields.number(1U << (flags & 3U)));  // the name
  const std::string_view target =
      fields.bytes(kind == H5L_TYPE_HARD ? addressBytes : fields.number(2));
  if (kind == H5L_TYPE_EXTERNAL) fields.expect(target.ends_with('\0'));
}

}  // namespace vxs::hdf5
