#include "volume/io/common/stored_type.hpp"

#include <cstring>

namespace vxs {
namespace {

template <typename Visit>
void withWidth(std::size_t bytes, const Visit& visit) {
  if (bytes == 1) return visit(std::uint8_t{});
  if (bytes == 2) return visit(std::uint16_t{});
  bytes == 4 ? visit(std::uint32_t{}) : visit(std::uint64_t{});
}

float floatOfHalf(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const float special = fraction == 0 ? HUGE_VALF : NAN;
  const float magnitude = exponent == 31
                              ? special
                              : std::ldexp(static_cast<float>(fraction + (exponent > 0 ? 1024 : 0)),
                                           std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

/// Works backwards, so that no result overwrites a sample that is still to be read.
template <typename Stored, typename Convert>
void widen(std::span<std::byte> samples, const Convert& convert) {
  constexpr std::size_t kBytes = sizeof(convert(Stored{}));
  for (std::size_t i = samples.size() / kBytes; i-- > 0;) {
    Stored stored = 0;
    std::memcpy(&stored, &samples[i * sizeof(stored)], sizeof(stored));
    const auto value = convert(stored);
    std::memcpy(&samples[i * kBytes], &value, kBytes);
  }
}

}  // namespace

std::optional<StoredType> storedTypeNamed(std::string_view name) {
  if (const auto plain = sampleTypeNamed(name)) return StoredType{*plain};
  if (name == "int64") return StoredType{SampleType::Float64, Widening::Int64};
  if (name == "uint64") return StoredType{SampleType::Float64, Widening::Uint64};
  if (name == "float16") return StoredType{SampleType::Float32, Widening::Float16};
  return std::nullopt;
}

void toSamples(std::span<std::byte> samples, const StoredType& stored) {
  if (stored.order != std::endian::native) {
    const auto own = samples.first(samples.size() / bytesOf(stored.type) * stored.bytes());
    withWidth(stored.bytes(), [&](auto word) {
      for (auto next = own.begin(); next != own.end(); next += sizeof(word))
        std::reverse(next, next + sizeof(word));
    });
  }
  const auto toDouble = [](auto number) { return static_cast<double>(number); };
  if (stored.widening == Widening::Int64) widen<std::int64_t>(samples, toDouble);
  if (stored.widening == Widening::Uint64) widen<std::uint64_t>(samples, toDouble);
  if (stored.widening == Widening::Float16) widen<std::uint16_t>(samples, floatOfHalf);
}

void copyStrided(const std::byte* from, const Strides& strides, Int3 size, std::size_t bytes,
                 std::byte* to, Int3 toSize) {
  withWidth(bytes, [&](auto word) {
    for (int z = 0; z < size.z; ++z) {
      for (int y = 0; y < size.y; ++y) {
        const std::byte* row = from + offsetOf({0, y, z}, strides) * sizeof(word);
        std::byte* out = to + linearIndex({0, y, z}, toSize) * sizeof(word);
        if (strides[0] == 1) {
          std::memcpy(out, row, size.x * sizeof(word));
          continue;
        }
        for (int x = 0; x < size.x; ++x)
          std::memcpy(out + x * sizeof(word), row + x * strides[0] * sizeof(word), sizeof(word));
      }
    }
  });
}

}  // namespace vxs
