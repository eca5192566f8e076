#pragma once

#include <glm/vec3.hpp>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>
#include "volume/model/patient.hpp"
#include "volume/model/scan.hpp"

class DcmItem;

namespace vxs::dicom {

struct Image;

Patient patientOf(DcmItem& data);
/// Compares patients by ID, or by name if an ID is missing. False if a name is missing too.
bool areDifferent(const Patient& a, const Patient& b);

/// The attributes of a PET that may differ from slice to slice, as stored, by their DICOM keywords.
/// pet_attributes.hpp names the private ones.
using PetAttributes = std::map<std::string, std::string>;

/// How another DICOM object refers to a slice.
struct ImageReference {
  std::string classUid;
  std::string instanceUid;
  int frameNumber = 0;  ///< The 1-based frame number, or 0 in a single-frame file.
  glm::dvec3 position{0};
  PetAttributes pet = {};
};

/// What a scan remembers of its DICOM series, so that exports need not find its files again.
struct Origin {
  std::string studyUid;
  std::string seriesUid;
  std::string frameOfReference;
  std::vector<ImageReference> images;  ///< One reference for each slice, in slice order.
  /// The first slice's attributes, with its functional groups flattened to the top level. Never
  /// null. Burnt-in text and lossy compression are flagged here if any slice has them.
  std::shared_ptr<DcmItem> attributes;
};

std::shared_ptr<const Origin> readOrigin(std::span<const Image> slices);

/// The SliceThickness attribute in millimetres, or 0 if it is unknown.
double sliceThicknessOf(const Origin& origin);

/// Returns the index of the source image nearest to a slice of `grid`, which steps have made from
/// the grid of `scan`. The result is right even if the user has changed the scan's geometry.
std::size_t imageUnder(const Scan& scan, const Grid& grid, int slice);

/// Serialises the origin's attributes as a bare data set in explicit little endian.
std::string encodeAttributes(const Origin& origin);
/// Parses the output of `encodeAttributes`. Returns null if the bytes are damaged.
std::shared_ptr<DcmItem> decodeAttributes(std::string_view bytes);

}  // namespace vxs::dicom
