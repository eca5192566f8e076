#pragma once

#include <glm/vec3.hpp>
#include <memory>
#include <span>
#include <string>
#include <vector>

class DcmItem;

namespace vxs::dicom {

struct Image;

/// How another DICOM object refers to a slice.
struct ImageReference {
  std::string classUid;
  std::string instanceUid;
  int frameNumber = 0;  ///< From 1, or 0 in a file of one frame.
  glm::dvec3 position{0};
};

/// What a scan remembers of its DICOM series, so that exports need not find its files again.
struct Origin {
  std::string studyUid;
  std::string seriesUid;
  std::string frameOfReference;
  std::vector<ImageReference> images;  ///< In the order of the slices.
  /// The first slice's, with those of its functional groups at the top level. Never null.
  std::shared_ptr<DcmItem> attributes;
};

std::shared_ptr<const Origin> readOrigin(std::span<const Image> slices);

/// As a bare data set in explicit little endian.
std::string encodeAttributes(const Origin& origin);
/// Null if they are damaged.
std::shared_ptr<DcmItem> decodeAttributes(std::string_view bytes);

}  // namespace vxs::dicom
