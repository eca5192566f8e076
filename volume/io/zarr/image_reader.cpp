#include <algorithm>
#include <utility>

#include "volume/io/common/chunked_reader.hpp"
#include "volume/io/common/notes.hpp"
#include "volume/io/zarr/image.hpp"

namespace vxs::zarr {
namespace {

/// Sets the header fields that depend on the pyramid level: the type, size and geometry.
void describeLevel(const Image& image, const Dataset& dataset, const Array& array,
                   VolumeHeader& header) {
  const auto side = [&](const Array& of, int axis) {
    return along(of.shape, image.space[axis], 1);
  };
  header.type = array.stored.type;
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

class LevelReader final : public ChunkedReader {
 public:
  LevelReader(VolumeHeader header, std::shared_ptr<const Image> image, std::size_t level,
              Selection selection)
      : ChunkedReader(std::move(header), selection.chunkSide(2)),
        image_(std::move(image)),
        level_(level),
        selection_(std::move(selection)) {}

  std::size_t bufferBytes() const override {
    return ChunkedReader::bufferBytes() + bytesToDecode(*selection_.array);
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
  void decode(const Box& box, std::span<std::byte> out) override {
    decodeBox(selection_, box, out);
  }

  std::shared_ptr<const Image> image_;
  std::size_t level_;
  Selection selection_;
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
