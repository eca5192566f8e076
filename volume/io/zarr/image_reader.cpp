#include <algorithm>
#include <utility>

#include "volume/io/common/notes.hpp"
#include "volume/io/zarr/image.hpp"

namespace vxs::zarr {
namespace {

constexpr std::size_t kCacheBytes = 128 << 20;

/// Sets the header fields that depend on the pyramid level: the type, size and geometry.
void describeLevel(const Image& image, const Dataset& dataset, const Array& array,
                   VolumeHeader& header) {
  const auto side = [&](const Array& of, int axis) {
    return along(of.shape, image.space[axis], 1);
  };
  header.type = array.type;
  header.files = {image.folder, array.folder};
  header.grid.size = checkedSize(side(array, 0), side(array, 1), side(array, 2), array.folder);
  header.grid.spacingKnown = !dataset.scale.empty();

  glm::dvec3 spacing(1);
  glm::dvec3 corner(0);
  for (int axis = 0; axis < 3; ++axis) {
    const int own = image.space[axis];
    if (own == kNoAxis) {
      spacing.z = spacing.x;
    } else if (dataset.scale.empty()) {
      spacing[axis] = std::max(
          1.0, std::round(static_cast<double>(side(*image.finest, axis)) / header.grid.size[axis]));
      corner[axis] = (spacing[axis] - 1) / 2;
    } else {
      const std::optional<double> unit = image.axes[own].mm;
      if (!unit && side(*image.finest, axis) > 1) header.grid.spacingKnown = false;
      const double mm = unit.value_or(image.axes[image.space[0]].mm.value_or(1));
      spacing[axis] = dataset.scale[own] * mm;
      corner[axis] = dataset.translation[own] * mm;
    }
  }
  const glm::dmat3 turn = image.direction.value_or(glm::dmat3(1));
  placeInPatient(header, {turn[0] * spacing.x, turn[1] * spacing.y, turn[2] * spacing.z},
                 turn * corner);
  header.grid.oriented = image.direction.has_value();
  for (const auto& [key, value] : image.notes) applyNote(key, value, header);
}

class LevelReader final : public VolumeReader {
 public:
  LevelReader(VolumeHeader header, std::shared_ptr<const Image> image, std::size_t level,
              Selection selection)
      : VolumeReader(std::move(header)),
        image_(std::move(image)),
        level_(level),
        selection_(std::move(selection)) {}

  void read(Slices slices, std::span<std::byte> out) override {
    readBox(boxOf(slices, header().grid.size), out);
  }

  void readBox(const Box& box, std::span<std::byte> out) override {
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

  std::size_t bufferBytes() const override {
    const auto depth = std::min<std::size_t>(selection_.chunkSide(2), header().grid.size.z);
    return std::min(kCacheBytes, header().sliceBytes() * depth) + bytesToDecode(*selection_.array);
  }

  VolumeReaders coarserLevels() const override {
    VolumeReaders levels;
    for (std::size_t level = level_ + 1; level < image_->datasets.size(); ++level) {
      try {
        const Dataset& dataset = image_->datasets[level];
        Selection selection{readLevel(*image_, dataset), selection_.axes, selection_.at};
        VolumeHeader own = header();
        describeLevel(*image_, dataset, *selection.array, own);
        levels.push_back(
            std::make_shared<LevelReader>(std::move(own), image_, level, std::move(selection)));
      } catch (const FileError&) {
        break;  // a finer level can be used instead, only more slowly
      }
    }
    return levels;
  }

 private:
  std::size_t bytesIn(int slices) const {
    return voxelCount(area_.size) * bytesOf(header().type) * slices;
  }
  Box areaIn(Slices slices) const {
    return {area_.origin + Int3{0, 0, slices.first}, {area_.size.x, area_.size.y, slices.count}};
  }

  /// Reads at least the first of `slices`, using the read-ahead cache. Returns how many were read.
  int readSome(Slices slices, bool mayCache, std::span<std::byte> out) {
    const Int3 size = header().grid.size;
    if (slices.first < cached_.first || slices.first >= cached_.end()) {
      const auto depth = static_cast<int>(std::min<std::int64_t>(selection_.chunkSide(2), size.z));
      const int inWholeRows = slices.end() / depth * depth - slices.first;
      const int ahead = std::min({depth - slices.first % depth, size.z - slices.first,
                                  static_cast<int>(kCacheBytes / bytesIn(1))});
      if (inWholeRows > 0 || ahead <= slices.count || !mayCache) {
        const int count = inWholeRows > 0 ? inWholeRows : slices.count;
        decodeBox(selection_, areaIn({slices.first, count}), out.first(bytesIn(count)));
        return count;
      }
      cached_ = {};
      cache_ = cacheBuffer_.resize(bytesIn(ahead));
      decodeBox(selection_, areaIn({slices.first, ahead}), cache_);
      cached_ = {slices.first, ahead};
    }
    const int count = std::min(slices.end(), cached_.end()) - slices.first;
    std::ranges::copy(cache_.subspan(bytesIn(slices.first - cached_.first), bytesIn(count)),
                      out.begin());
    return count;
  }

  std::shared_ptr<const Image> image_;
  std::size_t level_;
  Selection selection_;
  bool wasRead_ = false;
  Buffer cacheBuffer_;
  Box area_;  ///< The x and y extent of the last request.
  Slices cached_;
  std::span<std::byte> cache_;  ///< The cached samples, valid while `cached_` has slices.
};

}  // namespace

std::shared_ptr<VolumeReader> makeReader(const std::shared_ptr<const Image>& image,
                                         const Indices& at, VolumeHeader header) {
  return std::make_shared<LevelReader>(std::move(header), image, 0,
                                       Selection{image->finest, image->space, at});
}

VolumeHeader headerOf(const Image& image) {
  VolumeHeader header;
  describeLevel(image, image.datasets.front(), *image.finest, header);
  header.labelStyles = image.labelStyles;
  return header;
}

}  // namespace vxs::zarr
