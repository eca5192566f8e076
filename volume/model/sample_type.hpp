#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "volume/model/values.hpp"

namespace vxs {

/// How a file stores one voxel.
enum class SampleType { Uint8, Int8, Uint16, Int16, Uint32, Int32, Float32, Float64 };

inline constexpr std::array kSampleTypes{
    SampleType::Uint8,  SampleType::Int8,  SampleType::Uint16,  SampleType::Int16,
    SampleType::Uint32, SampleType::Int32, SampleType::Float32, SampleType::Float64};

/// Calls `visit` with a zero of the C++ type that `type` stands for.
template <typename Visit>
auto withSampleType(SampleType type, const Visit& visit) {
  switch (type) {
    case SampleType::Uint8:
      return visit(std::uint8_t{});
    case SampleType::Int8:
      return visit(std::int8_t{});
    case SampleType::Uint16:
      return visit(std::uint16_t{});
    case SampleType::Int16:
      return visit(std::int16_t{});
    case SampleType::Uint32:
      return visit(std::uint32_t{});
    case SampleType::Int32:
      return visit(std::int32_t{});
    case SampleType::Float32:
      return visit(float{});
    case SampleType::Float64:
      break;
  }
  return visit(double{});
}

/// The type's name as it is spelt on the command line, such as `uint16`.
std::string_view nameOf(SampleType type);
std::optional<SampleType> sampleTypeNamed(std::string_view name);
std::size_t bytesOf(SampleType type);
bool isInteger(SampleType type);
/// The minimum and maximum finite values of the type.
ValueRange limitsOf(SampleType type);
/// Whether `values`, rounded to whole numbers, lie within the limits of `type`.
bool holds(SampleType type, const ValueRange& values);

}  // namespace vxs
