#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace vxs::hdf5 {

/// Reads the fields of a message in an object header, in order. Once a field is found to be wrong
/// or to lie past the message's end, all later fields are empty or zero.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) {}

  bool areSound() const { return areSound_; }
  std::size_t bytesLeft() const { return rest_.size(); }

  void expect(bool isRight);
  std::string_view bytes(std::uint64_t count);
  /// A little-endian number.
  std::uint64_t number(std::size_t width);
  /// Passes over a name, its null, and the padding to a multiple of `alignment` bytes.
  void skipName(std::size_t alignment);

 private:
  std::string_view rest_;
  bool areSound_ = true;
};

/// Each function reads one kind of message, as the HDF5 file format specification defines it. One
/// that returns nothing has met a version or a class that HDF5 1.10 refuses by itself.

/// Returns the size of an element in bytes.
std::optional<std::uint64_t> readDatatype(Fields& fields, int depth = 0);

struct Dataspace {
  std::size_t rank = 0;
  double elements = 0;
};
Dataspace readDataspace(Fields& fields, std::size_t lengthBytes);

struct Layout {
  std::optional<std::size_t> chunkRank;
  std::optional<std::uint64_t> chunkIndex;  ///< The address of the B-tree, if a chunk was written.
};
Layout readLayout(Fields& fields, std::size_t addressBytes);

void readAttribute(Fields& fields, std::size_t lengthBytes);
void readFilterPipeline(Fields& fields);
void readLink(Fields& fields, std::size_t addressBytes);

}  // namespace vxs::hdf5
