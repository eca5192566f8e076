#include "volume/io/hdf5/fletcher32.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace vxs::hdf5 {

bool hasRightChecksum(std::span<const std::byte> chunk) {
  constexpr std::uint64_t kModulus = 0xFFFF;
  constexpr std::size_t kBytesWithoutOverflow = 1 << 20;
  if (chunk.size() < kChecksumBytes) return false;
  const auto data = chunk.first(chunk.size() - kChecksumBytes);
  std::array<std::uint64_t, 2> sums{};
  for (std::size_t start = 0; start < data.size(); start += kBytesWithoutOverflow) {
    for (std::size_t i = start; i < std::min(data.size(), start + kBytesWithoutOverflow); i += 2) {
      sums[0] += std::to_integer<unsigned>(data[i]) << 8U;
      if (i + 1 < data.size()) sums[0] += std::to_integer<unsigned>(data[i + 1]);
      sums[1] += sums[0];
    }
    for (std::uint64_t& sum : sums) sum %= kModulus;
  }
  std::array<std::uint16_t, 2> stored{};
  std::memcpy(stored.data(), &chunk[data.size()], kChecksumBytes);
  // Before version 1.6.3, the library swapped the bytes of each sum, which multiplies it by 256.
  return std::ranges::any_of(std::array{1U, 256U}, [&](std::uint64_t factor) {
    return stored[0] * factor % kModulus == sums[0] && stored[1] * factor % kModulus == sums[1];
  });
}

}  // namespace vxs::hdf5
