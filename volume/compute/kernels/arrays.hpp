#pragma once

#include <cstring>
#include <limits>

#include "volume/compute/kernels/access.hpp"
#include "volume/compute/kernels/arithmetic.hpp"

// Kernels between volumes and the arrays of other libraries, which lie in the engine's kind of
// memory with any type and strides.
namespace vxs::kernels {

enum class ElementType {
  Bool,
  Uint8,
  Int8,
  Uint16,
  Int16,
  Uint32,
  Int32,
  Uint64,
  Int64,
  Float16,
  BFloat16,
  Float32,
  Float64
};

/// IEEE 754's binary16.
struct Half {
  std::uint16_t bits;

  VXS_HOST_DEVICE explicit operator float() const {
    const std::uint32_t magnitude = (bits & 0x7FFFU) << 13;
    // The product moves the exponent's bias, and so normalises a subnormal number too.
    const float size = (bits & 0x7C00U) == 0x7C00U ? floatOf(magnitude | 0x7F800000U)
                                                   : floatOf(magnitude) * 0x1p112F;
    return (bits & 0x8000U) != 0 ? -size : size;
  }
};

/// The upper half of a float.
struct BrainFloat {
  std::uint16_t bits;

  VXS_HOST_DEVICE explicit operator float() const { return floatOf(std::uint32_t{bits} << 16); }
};

/// Calls `visit` with a value of the C++ type that stores `type`.
template <typename Visit>
constexpr void withElementType(ElementType type, const Visit& visit) {
  using enum ElementType;
  if (type == Bool || type == Uint8) return visit(std::uint8_t{});
  if (type == Int8) return visit(std::int8_t{});
  if (type == Uint16) return visit(std::uint16_t{});
  if (type == Int16) return visit(std::int16_t{});
  if (type == Uint32) return visit(std::uint32_t{});
  if (type == Int32) return visit(std::int32_t{});
  if (type == Uint64) return visit(std::uint64_t{});
  if (type == Int64) return visit(std::int64_t{});
  if (type == Float16) return visit(Half{});
  if (type == BFloat16) return visit(BrainFloat{});
  return type == Float32 ? visit(float{}) : visit(double{});
}

struct ArrayView {
  void* data = nullptr;
  Int3 size;
  Triple<std::int64_t> strides;  ///< In elements. They may be zero or negative.
  ElementType type = ElementType::Uint16;

  bool isInteger() const { return type < ElementType::Float16; }
  template <typename Element>
  VXS_HOST_DEVICE Element* addressOf(Int3 at) const {
    return static_cast<Element*>(data) + (at.x * strides.x + at.y * strides.y + at.z * strides.z);
  }
};

/// The extremes of an array's finite numbers, as keys that sort as they do. All zeros is none.
struct ArrayExtremes {
  Count maxKey;
  Count minKeyFlipped;
  Count nonFinite;

  VXS_HOST_DEVICE static Count keyOfDouble(double number) {
    Count bits = 0;
    ::memcpy(&bits, &number, sizeof(bits));
    return bits >> 63 != 0 ? ~bits : bits | Count{1} << 63;
  }
  static double doubleOfKey(Count key) {
    return __builtin_bit_cast(double, key >> 63 != 0 ? key & ~(Count{1} << 63) : ~key);
  }
};

/// The extremes of some of an array's elements, with floating-point numbers rounded to floats.
template <typename Element>
struct RunningExtremes {
  using Number = std::conditional_t<std::is_integral_v<Element>, Element, float>;

  Number low = std::numeric_limits<Number>::max();
  Number high = std::numeric_limits<Number>::lowest();
  int nonFinite = 0;

  VXS_HOST_DEVICE void include(const Element& element) {
    const auto number = static_cast<Number>(element);
    const bool counts = std::is_integral_v<Element> || isFinite(static_cast<float>(number));
    low = counts && number < low ? number : low;
    high = counts && number > high ? number : high;
    nonFinite += counts ? 0 : 1;
  }

  VXS_HOST_DEVICE void addTo(ArrayExtremes& all) const {
    if (nonFinite > 0) atomicFetchAdd(all.nonFinite, static_cast<Count>(nonFinite));
    if (low > high) return;
    atomicFetchMax(all.maxKey, ArrayExtremes::keyOfDouble(static_cast<double>(high)));
    atomicFetchMax(all.minKeyFlipped, ~ArrayExtremes::keyOfDouble(static_cast<double>(low)));
  }
};

/// Finds the extremes of an array. An item is `kRows` whole rows of one slice, and its x is 0.
struct FindArrayExtremes {
  static constexpr int kRows = 32;

  ArrayView array;
  ArrayExtremes* extremes = nullptr;

  VXS_HOST_DEVICE void operator()(Int3 item, const Volumes& /*volumes*/) const {
    withElementType(array.type, [&]<typename Element>(Element) {
      RunningExtremes<Element> own;
      for (int y = item.y * kRows; y < std::min((item.y + 1) * kRows, array.size.y); ++y) {
        const Element* row = array.addressOf<Element>({0, y, item.z});
        if (array.strides.x == 1) {
          for (int x = 0; x < array.size.x; ++x) own.include(row[x]);
        } else {
          for (int x = 0; x < array.size.x; ++x) own.include(row[x * array.strides.x]);
        }
      }
      own.addTo(*extremes);
    });
  }
};

/// Copies an array into `out`: as floats, or less `offset` as grey levels. Runs once per voxel.
struct LoadArray {
  ArrayView array;
  std::int64_t offset = 0;

  template <typename Voxel, typename Element>
  VXS_HOST_DEVICE Voxel voxelOf(const Element& element) const {
    if constexpr (std::is_same_v<Voxel, float>) {
      return static_cast<float>(element);
    } else if constexpr (std::is_integral_v<Element>) {
      // Only the low 16 bits matter, as the difference fits them.
      return static_cast<Level>(static_cast<Level>(element) - static_cast<Level>(offset));
    } else {
      return static_cast<Level>(static_cast<float>(element));
    }
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    withElementType(array.type, [&]<typename Element>(Element) {
      const Element element = *array.addressOf<Element>(at);
      v.out.isFloat ? v.out.write<float>(at, voxelOf<float>(element))
                    : v.out.write(at, voxelOf<Level>(element));
    });
  }
};

/// Writes the real values of `values`, or the numbers of its labels, to an array of a standard type
/// that holds them. Runs once per voxel.
struct StoreArray {
  ArrayView array;
  ValueScale scale;
  const std::uint32_t* numbers = nullptr;  ///< For each stored label, unless it is its own number.
  /// Whether grey levels only need `scale.offset` added, which takes no doubles.
  bool onlyShifts = false;

  template <typename Element, typename Voxel>
  VXS_HOST_DEVICE Element elementOf(Voxel voxel, std::int64_t shift) const {
    if constexpr (std::is_same_v<Voxel, float>) {
      return static_cast<Element>(voxel);
    } else {
      if (numbers != nullptr) return static_cast<Element>(numbers[voxel]);
      return onlyShifts ? static_cast<Element>(voxel + shift)
                        : static_cast<Element>(voxel * scale.step + scale.offset);
    }
  }
  VXS_HOST_DEVICE std::int64_t shift() const {
    return onlyShifts ? static_cast<std::int64_t>(scale.offset) : 0;
  }

  VXS_HOST_DEVICE void operator()(Int3 at, const Volumes& v) const {
    withElementType(array.type, [&]<typename Element>(Element) {
      if constexpr (std::is_arithmetic_v<Element>) {
        *array.addressOf<Element>(at) = v.values.isFloat
                                            ? elementOf<Element>(v.values.read<float>(at), 0)
                                            : elementOf<Element>(v.values[at], shift());
      }
    });
  }
};

}  // namespace vxs::kernels
