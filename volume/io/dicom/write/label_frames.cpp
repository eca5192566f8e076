#include "volume/io/dicom/write/label_frames.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <fmt/format.h>

#include "volume/io/common/restack.hpp"
#include "volume/io/dicom/attributes.hpp"
#include "volume/io/dicom/study.hpp"
#include "volume/io/dicom/write/modules.hpp"

namespace vxs::dicom {
namespace {

/// Such as `Segmentation: Liver, Tumour and 3 more`, within the 64 characters that DICOM allows.
std::string descriptionOf(const LabelFrames::Segments& segments, const LabelStyles& styles) {
  constexpr std::size_t kRoomForNames = 35;
  std::string names;
  std::size_t rest = segments.size();
  for (const auto& [label, frames] : segments) {
    const std::string name = styles.contains(label) ? styles.at(label).name : "";
    if (name.empty() || (!names.empty() && names.size() + name.size() > kRoomForNames)) continue;
    names += (names.empty() ? "" : ", ") + name;
    --rest;
  }
  if (names.empty())
    return rest > 1 ? fmt::format("Segmentation of {} labels", rest) : "Segmentation";
  return fmt::format("Segmentation: {}{}", names,
                     rest > 0 ? fmt::format(" and {} more", rest) : "");
}

}  // namespace

LabelFrames::LabelFrames(OutputHeader header) : header_(std::move(header)) {
  const Study& study = *header_.study;
  frameGrid_ = header_.grid;
  if (study.isRestackedFromImages(header_.grid)) {
    frameGrid_.size = {study.imageGrid.size.x, study.imageGrid.size.y, 1};
    for (const ImageReference& image : study.images) {
      const glm::dvec3 corner = glm::floor(header_.grid.index(image.position) + 0.5 -
                                           glm::dvec3(kTieBreak, kTieBreak, 0));
      if (corner.z >= 0 && corner.z < header_.grid.size.z)
        planes_.push_back({image.position, toInt3(corner)});
    }
  }
  if (planes_.empty()) {
    frameGrid_.size = {header_.grid.size.x, header_.grid.size.y, 1};
    for (int z = 0; z < header_.grid.size.z; ++z)
      planes_.push_back({header_.grid.position({0, 0, z}), {0, 0, z}});
  }
}

void LabelFrames::add(std::span<const std::byte> samples) {
  const std::span all(reinterpret_cast<const Level*>(samples.data()),
                      samples.size() / sizeof(Level));
  const std::size_t area = voxelCount({header_.grid.size.x, header_.grid.size.y, 1});
  for (std::size_t start = 0; start < all.size(); start += area, ++slices_) {
    if (slices_ == header_.grid.size.z) slices_ = nextPlane_ = 0;  // the next layer begins

    for (; nextPlane_ < std::ssize(planes_) && planes_[nextPlane_].corner.z == slices_;
         ++nextPlane_)
      addRuns(all.subspan(start, area), nextPlane_);
  }
}

void LabelFrames::addRuns(std::span<const Level> slice, int plane) {
  const Int3 corner = planes_[plane].corner;
  const Int3 size = header_.grid.size;
  const int right = std::min(size.x, corner.x + frameGrid_.size.x);
  for (int y = std::max(corner.y, 0); y < std::min(size.y, corner.y + frameGrid_.size.y); ++y) {
    const Level* row = &slice[linearIndex({0, y, 0}, size)];
    for (int first = std::max(corner.x, 0), end = first; first < right; first = end) {
      while (end < right && row[end] == row[first]) ++end;
      if (row[first] == 0) continue;
      const auto pixel = linearIndex({first - corner.x, y - corner.y, 0}, frameGrid_.size);
      segments_[row[first]][plane].push_back(
          {static_cast<std::uint32_t>(pixel), static_cast<std::uint32_t>(end - first)});
    }
  }
}
Grid LabelFrames::gridOf(int frame) const {
  Grid grid = frameGrid_;
  grid.origin = planes_[frame].position;
  return grid;
}

SegmentCoding LabelFrames::codingOf(Level label) const {
  return header_.labelStyles.contains(label) ? header_.labelStyles.at(label).coding
                                             : SegmentCoding();
}

void LabelFrames::addSeriesTo(const Item& data, std::string_view modality) const {
  addSeries(data, header_, modality, descriptionOf(segments_, header_.labelStyles));
  data.set(DCM_SOPInstanceUID, newUid());
  data.set(DCM_InstanceNumber, 1);
}

std::string LabelFrames::notice() const {
  return header_.study->isRestackedFromImages(header_.grid)
             ? "it lies on the source's tilted or uneven images, so it holds no labels beside or "
               "between those."
             : "";
}

void declareUtf8(const Item& item) {
  if (text(*item.dcmtk().getParentItem(), DCM_SpecificCharacterSet) != kUtf8)
    item.set(DCM_SpecificCharacterSet, kUtf8);
}

}  // namespace vxs::dicom
