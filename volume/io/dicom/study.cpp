#include "volume/io/dicom/study.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <fmt/core.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <random>
#include <tuple>

#include "volume/io/dicom/attributes.hpp"

namespace vxs::dicom {

std::string newUid() {
  std::random_device random;
  const auto word = [&] { return std::uint64_t{random()} << 32 | random(); };
  // Under the root 2.25, a UID is a UUID as one number. These bits mark it as a random one.
  const std::uint64_t high = (word() & ~std::uint64_t{0xF000}) | 0x4000;
  const std::uint64_t low = word() >> 2 | std::uint64_t{1} << 63;
  return fmt::format("2.25.{}", __uint128_t{high} << 64 | low);
}

Study::Study(const Scan& scan, bool anonymize)
    : origin(scan.dicom),
      anonymous(anonymize),
      uid(newUid()),
      frameOfReference(newUid()),
      imageGrid(scan.wholeGrid()) {
  std::tie(geometry_.grid, geometry_.gridInFile, geometry_.roi, geometry_.dicom) =
      std::tie(scan.grid, scan.gridInFile, scan.roi, scan.dicom);
  if (!origin || anonymous) return;
  if (!origin->studyUid.empty()) uid = origin->studyUid;
  if (scan.gridInFile) return;  // the user has moved the voxels out of the source's frame
  if (!origin->frameOfReference.empty()) frameOfReference = origin->frameOfReference;
  refersToSource = !origin->studyUid.empty() && !origin->seriesUid.empty() &&
                   std::ranges::none_of(origin->images, [](const ImageReference& image) {
                     return image.classUid.empty() || image.instanceUid.empty();
                   });
  if (refersToSource) std::tie(seriesUid, images) = std::tie(origin->seriesUid, origin->images);
  imageGrid.size = {integer(*origin->attributes, DCM_Columns, 0),
                    integer(*origin->attributes, DCM_Rows, 0), 1};
}

const ImageReference& Study::imageNearest(const Grid& grid, int slice) const {
  const glm::dvec3 position = grid.position({0, 0, slice});
  return *std::ranges::min_element(images, {}, [&](const ImageReference& image) {
    return std::abs(glm::dot(image.position - position, grid.direction[2]));
  });
}

bool Study::coincides(const Grid& grid, int slice) const {
  return grid.size.x == imageGrid.size.x && grid.size.y == imageGrid.size.y &&
         glm::dvec2(grid.spacing) == glm::dvec2(imageGrid.spacing) &&
         glm::distance(imageNearest(grid, slice).position, grid.position({0, 0, slice})) <
             0.1 * grid.finestSpacing();
}

const ImageReference& Study::sourceImageOf(const Grid& grid, int slice) const {
  return origin->images.at(imageUnder(geometry_, grid, slice));
}

bool Study::isRestackedFromImages(const Grid& grid) const {
  const Grid whole = geometry_.wholeGrid();
  if (!refersToSource || glm::distance(grid.spacing / whole.spacing, glm::dvec3(1)) > 1e-9)
    return false;
  if (whole.size != Int3{imageGrid.size.x, imageGrid.size.y, static_cast<int>(images.size())})
    return true;
  return std::ranges::any_of(images, [&, z = 0](const ImageReference& image) mutable {
    return std::abs(whole.index(image.position).z - z++) > 0.25;
  });
}

bool Study::hasBurntInText() const {
  return origin && text(*origin->attributes, DCM_BurnedInAnnotation) == "YES";
}

}  // namespace vxs::dicom
