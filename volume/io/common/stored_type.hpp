#pragma once

#include <bit>
#include <span>

#include "volume/core/box.hpp"
#include "volume/model/sample_type.hpp"

namespace vxs {

/// Types in files that no `SampleType` stands for. The integers are read as `Float64`, and half
/// floats as `Float32`.
enum class Widening { None, Int64, Uint64, Float16 };

/// How a file encodes one sample.
struct StoredType {
  SampleType type = SampleType::Uint16;  ///< The type that the sample is read as.
  Widening widening = Widening::None;
  std::endian order = std::endian::little;

  std::size_t bytes() const { return widening == Widening::Float16 ? 2 : bytesOf(type); }
  bool isInt64() const { return widening == Widening::Int64 || widening == Widening::Uint64; }
  StoredType inOrder(std::endian other) const { return {type, widening, other}; }
  friend bool operator==(const StoredType&, const StoredType&) = default;
};

/// The names of the stored types, in the order of formats' own lists of them.
inline constexpr std::array<std::string_view, 11> kStoredTypeNames{
    "uint8",   "int8",    "uint16", "int16",  "uint32", "int32",
    "float32", "float64", "int64",  "uint64", "float16"};

/// The little-endian type with one of `kStoredTypeNames`.
std::optional<StoredType> storedTypeNamed(std::string_view name);

/// Converts stored samples in place, to the host's byte order and to `stored.type`. They lie at
/// the start of `samples`, which has the size of the result.
void toSamples(std::span<std::byte> samples, const StoredType& stored);

/// The distances between neighbours along x, y and z, in samples.
using Strides = std::array<std::int64_t, 3>;

inline Strides stridesOf(Int3 size) { return {1, size.x, std::int64_t{size.x} * size.y}; }

inline std::int64_t offsetOf(Int3 at, const Strides& strides) {
  return at.x * strides[0] + at.y * strides[1] + at.z * strides[2];
}

/// Copies a box of `size` samples, of 1, 2, 4 or 8 `bytes` each, into a dense volume of `toSize`.
void copyStrided(const std::byte* from, const Strides& strides, Int3 size, std::size_t bytes,
                 std::byte* to, Int3 toSize);

}  // namespace vxs
