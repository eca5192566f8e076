#pragma once

#include "volume/io/files/json.hpp"
#include "volume/io/raw/raw.hpp"

// NOLINTBEGIN(readability-identifier-naming): the library looks up `to_json` and `from_json`.
namespace vxs {

/// Reads the size of a volume, and checks that each side is from 1 to `kMaxSide`.
inline Int3 toSize(const SortedJson& json) {
  const auto size = json.get<Int3>();
  requirePossible(smallestOf(size) >= 1 && largestOf(size) <= kMaxSide, "size");
  return size;
}

inline void to_json(SortedJson& json, SampleType type) { json = nameOf(type); }

inline void from_json(const SortedJson& json, SampleType& type) {
  const auto named = sampleTypeNamed(json.get<std::string>());
  requirePossible(named.has_value(), "sample type");
  type = named.value();
}

inline void to_json(SortedJson& json, const RawLayout& raw) {
  json = {{"size", raw.size},
          {"type", raw.type},
          {"endian", raw.order == std::endian::big ? "big" : "little"},
          {"offset", raw.offset}};
}

inline void from_json(const SortedJson& json, RawLayout& raw) {
  const std::string endian = json.value("endian", "little");
  requirePossible(endian == "little" || endian == "big", "endian");
  raw = {toSize(json.at("size")), json.at("type"),
         endian == "big" ? std::endian::big : std::endian::little};
  readIfPresent(json, "offset", raw.offset);
}

}  // namespace vxs
// NOLINTEND(readability-identifier-naming)
