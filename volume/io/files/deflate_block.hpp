#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace vxs {

/// How many zero bits fill the last byte of a valid deflate stream (RFC 1951), found without
/// inflating it. Nothing unless the stream is one block with its own Huffman codes, whose end code
/// has a bit set.
std::optional<int> paddingOfOnlyBlock(std::span<const std::uint8_t> stream);

}  // namespace vxs
