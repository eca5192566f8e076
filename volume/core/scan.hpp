#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <filesystem>
#include "volume/core/excerpt.hpp"
#include "volume/core/grid.hpp"
#include "volume/core/host_volume.hpp"
#include "volume/core/labels.hpp"
#include "volume/core/sample_type.hpp"

namespace vxs {

namespace dicom {
struct Origin;
}

/// What a scan says of itself. All text is printable UTF-8, and may be empty.
struct ScanInfo {
  std::string modality;  ///< As in DICOM: `CT`, `MR`, `PT`.
  std::string unit;      ///< Of the real values, such as `HU`.
  std::string description;
  std::optional<ValueRange> window;  ///< The display window that the file suggests.
  /// What the user should know about how the scan was loaded.
  std::vector<std::string> notices;
  bool inverted = false;  ///< Whether the file wants high values shown dark.
};

/// Labels that came from a file, on the scan's grid.
struct ImportedLabels {
  std::shared_ptr<const HostVolume> voxels;  ///< Null if there are none.
  LabelStyles styles;
  std::vector<std::string> notices;
  std::filesystem::path file = {};  ///< Where it is known.
};

/// The labels that a workspace's steps gave when it was saved.
struct SavedLabels {
  std::shared_ptr<const HostVolume> voxels;  ///< Null if there are none.
  // Where they lie, in voxels of the whole scan, as steps may have cropped or resampled it.
  glm::dvec3 corner{0};
  glm::dvec3 pitch{1};
};

/// A volume as loaded: the source of a document. It stays in host memory and never changes.
struct Scan {
  Grid grid;
  ValueScale scale;
  ValueRange range;  ///< The least and the greatest value present.
  SampleType sourceType = SampleType::Uint16;
  ScanInfo info;
  std::shared_ptr<const HostVolume> voxels;
  ImportedLabels labels = {};
  std::optional<Grid> gridInFile = {};  ///< Kept once the user has changed the geometry.
  std::shared_ptr<const dicom::Origin> dicom = {};  ///< Null unless it came from DICOM.
  SavedLabels savedLabels = {};                     ///< For the step `saved-labels`.
  std::optional<Excerpt> excerpt = {};  ///< Set if it is only a part of what its files hold.
  /// The `stampOfFiles` of its files just before they were read; empty if there is none.
  std::string sourceStamp = {};

  /// The grid of which steps, tables and measurements name the voxels.
  Grid wholeGrid() const { return excerpt ? excerpt->wholeAround(grid) : grid; }
};

/// All that the user should know about a scan: its own notices, what is unknown of its geometry,
/// and those of its labels.
std::vector<std::string> noticesOf(const Scan& scan);

/// Replaces the whole grid's spacing in millimetres, the directions of its axes, or both.
void setGeometry(Scan& scan, const std::optional<glm::dvec3>& spacing,
                 const std::optional<glm::dmat3>& direction);

}  // namespace vxs
