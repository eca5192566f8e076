#include "volume/io/common/chunked_reader.hpp"

#include <utility>

namespace vxs {
namespace {

constexpr std::size_t kCacheBytes = 128 << 20;

}  // namespace

ChunkedReader::ChunkedReader(VolumeHeader header, std::int64_t depth)
    : VolumeReader(std::move(header)),
      depth_(static_cast<int>(std::min<std::int64_t>(depth, this->header().grid.size.z))) {}

void ChunkedReader::read(Slices slices, std::span<std::byte> out) {
  readBox(boxOf(slices, header().grid.size), out);
}

void ChunkedReader::readBox(const Box& box, std::span<std::byte> out) {
  // Do not read ahead for a first read in the middle: it is a thumbnail, maybe one of hundreds.
  const bool isSequential = std::exchange(wasRead_, true) || box.origin.z == 0;
  if (const Box area{{box.origin.x, box.origin.y, 0}, {box.size.x, box.size.y, 1}}; area != area_)
    std::tie(area_, cached_) = std::pair(area, Slices{});
  for (Slices slices{box.origin.z, box.size.z}; slices.count > 0;) {
    const int count = readSome(slices, isSequential, out);
    slices = {slices.first + count, slices.count - count};
    out = out.subspan(bytesIn(count));
  }
  if (box.end().z == header().grid.size.z) {
    cached_ = {};
    cacheBuffer_ = {};
  }
}

std::size_t ChunkedReader::bufferBytes() const {
  return depth_ > 1 ? std::min(kCacheBytes, header().sliceBytes() * depth_) : 0;
}

std::size_t ChunkedReader::bytesIn(int slices) const {
  return voxelCount(area_.size) * bytesOf(header().type) * slices;
}
Box ChunkedReader::areaIn(Slices slices) const {
  return {area_.origin + Int3{0, 0, slices.first}, {area_.size.x, area_.size.y, slices.count}};
}

int ChunkedReader::readSome(Slices slices, bool mayCache, std::span<std::byte> out) {
  const Int3 size = header().grid.size;
  if (slices.first < cached_.first || slices.first >= cached_.end()) {
    const int inWholeRows = slices.end() / depth_ * depth_ - slices.first;
    const int ahead = std::min({depth_ - slices.first % depth_, size.z - slices.first,
                                static_cast<int>(kCacheBytes / bytesIn(1))});
    if (inWholeRows > 0 || ahead <= slices.count || !mayCache) {
      const int count = inWholeRows > 0 ? inWholeRows : slices.count;
      decode(areaIn({slices.first, count}), out.first(bytesIn(count)));
      return count;
    }
    cached_ = {};
    cache_ = cacheBuffer_.resize(bytesIn(ahead));
    decode(areaIn({slices.first, ahead}), cache_);
    cached_ = {slices.first, ahead};
  }
  const int count = std::min(slices.end(), cached_.end()) - slices.first;
  std::ranges::copy(cache_.subspan(bytesIn(slices.first - cached_.first), bytesIn(count)),
                    out.begin());
  return count;
}

}  // namespace vxs
