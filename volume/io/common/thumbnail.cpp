#include "volume/io/common/thumbnail.hpp"

#include <algorithm>
#include <glm/common.hpp>

namespace vxs {
namespace {

std::vector<std::uint8_t> greysOf(const std::vector<double>& values, bool inverted) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  const std::size_t outliers = sorted.size() / 200;
  const ValueRange window{sorted[outliers], sorted[sorted.size() - 1 - outliers]};
  std::vector<std::uint8_t> greys;
  greys.reserve(values.size());
  for (const double value : values) {
    const double share = (value - window.low) / window.width();
    const double grey = share > 0 ? std::min(share, 1.0) : 0;  // a flat window gives NaN
    greys.push_back(static_cast<std::uint8_t>(std::lround(255 * (inverted ? 1 - grey : grey))));
  }
  return greys;
}

}  // namespace

Thumbnail makeThumbnail(const VolumeHeader& header, int side, const RowReader& readRow) {
  const Int3 voxels = header.grid.size;
  const glm::dvec2 extent(header.grid.extent());
  const glm::ivec2 size(glm::max(glm::round(extent * (side / std::max(extent.x, extent.y))), 1.0));
  const auto nearest = [](int pixel, int pixels, int length) {
    return static_cast<int>((pixel + 0.5) * length / pixels);
  };
  std::vector<double> values;
  withSampleType(header.type, [&]<typename Sample>(Sample) {
    std::vector<Sample> row(voxels.x);
    for (int y = 0; y < size.y; ++y) {
      readRow(nearest(y, size.y, voxels.y), std::as_writable_bytes(std::span(row)));
      for (int x = 0; x < size.x; ++x) {
        const double value = header.rescale.front().value(row[nearest(x, size.x, voxels.x)]);
        values.push_back(std::isfinite(value) ? value : 0);
      }
    }
  });
  return {size, greysOf(values, header.info.inverted)};
}

Thumbnail makeThumbnail(VolumeReader& reader, int side) {
  const VolumeHeader& header = reader.header();
  requireValid(header);
  std::vector<std::byte> slice(header.sliceBytes());
  reader.read({header.grid.size.z / 2, 1}, slice);
  return makeThumbnail(header, side, [&](int y, std::span<std::byte> row) {
    std::ranges::copy(std::span(slice).subspan(y * row.size(), row.size()), row.begin());
  });
}

}  // namespace vxs
