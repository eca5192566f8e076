#include "volume/model/sample_type.hpp"

#include <limits>
#include <type_traits>

namespace vxs {

std::string_view nameOf(SampleType type) {
  constexpr std::array<std::string_view, kSampleTypes.size()> kNames{
      "uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"};
  return kNames.at(static_cast<std::size_t>(type));
}

std::optional<SampleType> sampleTypeNamed(std::string_view name) {
  for (const SampleType type : kSampleTypes) {
    if (nameOf(type) == name) return type;
  }
  return std::nullopt;
}

std::size_t bytesOf(SampleType type) {
  return withSampleType(type, [](auto sample) { return sizeof(sample); });
}

bool isInteger(SampleType type) {
  return withSampleType(type, [](auto sample) { return std::is_integral_v<decltype(sample)>; });
}

ValueRange limitsOf(SampleType type) {
  return withSampleType(type, [](auto sample) {
    using Limits = std::numeric_limits<decltype(sample)>;
    return ValueRange{static_cast<double>(Limits::lowest()), static_cast<double>(Limits::max())};
  });
}

bool holds(SampleType type, const ValueRange& values) {
  const ValueRange limits = limitsOf(type);
  return std::round(values.low) >= limits.low && std::round(values.high) <= limits.high;
}

}  // namespace vxs
