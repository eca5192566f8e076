#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "volume/core/grid.hpp"
#include "volume/model/host_volume.hpp"
#include "volume/model/layers.hpp"
#include "volume/model/region_of_interest.hpp"
#include "volume/model/sample_type.hpp"
#include "volume/model/slices.hpp"
#include "volume/model/transform.hpp"

namespace vxs {

namespace dicom {
struct Origin;
}
class Voxels;
struct SourceLink;
struct Scan;

/// The name of a document's main image, on whose grid the labels lie.
inline constexpr const char* kScanName = "scan";
/// Whether `name` can name an image: a letter or `_`, then letters, digits and `_`.
bool isImageName(std::string_view name);

/// A scan's descriptive metadata. All text is printable UTF-8, and may be empty.
struct ScanInfo {
  std::string modality;  ///< The DICOM modality, such as `CT`, `MR` or `PT`.
  std::string unit;      ///< The unit of the real values, such as `HU`.
  std::string description;
  std::optional<ValueRange> window;  ///< The display window that the file suggests.
  /// What the user should know about how the scan was loaded.
  std::vector<std::string> notices;
  bool inverted = false;  ///< Whether the file wants high values shown dark.
};

/// Labels that came from a file, on the grid of the image that they belong to.
struct ImportedLabels {
  std::vector<HostLayer> layers;  ///< Empty if no labels were imported.
  LabelStyles styles;
  std::vector<std::string> notices;
  std::vector<std::filesystem::path> files = {};  ///< In order of import; empty if unknown.
};

/// The labels that a workspace's steps gave when it was saved.
struct SavedLabels {
  std::vector<HostLayer> layers;  ///< Empty if no labels were saved.
  // The labels' origin and spacing in voxels of the whole scan; steps may crop or resample it.
  glm::dvec3 corner{0};
  glm::dvec3 pitch{1};
};

/// A file's own samples, kept beside floats that only approximate them so that exports are exact.
struct ExactSamples {
  SampleType type = SampleType::Float64;
  ValueScale rescale;
  SliceSource read;
};

/// An image that was loaded beside the scan.
struct LinkedImage {
  std::shared_ptr<const Scan> scan;
  /// The same image before it was lined up with the scan, which is how a workspace stores it.
  std::shared_ptr<const Scan> asLoaded;
  std::shared_ptr<const SourceLink> link;  ///< Where it came from, for a workspace.
};

/// A volume as loaded: the source of a document. It stays in host memory and never changes.
struct Scan {
  Grid grid;
  ValueScale scale;
  ValueRange range;  ///< The minimum and maximum of the finite values, padding included.
  SampleType sourceType = SampleType::Uint16;
  ScanInfo info;
  std::shared_ptr<const HostVolume> voxels;
  ImportedLabels labels = {};
  std::optional<Grid> gridInFile = {};  ///< The file's grid, if the user has overridden it.
  std::shared_ptr<const dicom::Origin> dicom = {};  ///< Null for a scan that is not DICOM.
  SavedLabels savedLabels = {};                     ///< The input of the step `saved-labels`.
  std::optional<RegionOfInterest> roi = {};         ///< Set if only a region is loaded.
  /// The fingerprint (`fingerprintOfFiles`) of the source files just before they were read, or
  /// empty.
  std::string sourceFingerprint = {};
  VoxelType voxelType = VoxelType::Uint16;  ///< For floats, `scale` is the identity.
  std::optional<Padding> padding = {};      ///< Set if some grey levels stand for missing voxels.
  bool hasNonFinite = false;  ///< Whether some floats are NaN or infinite, and so missing.
  std::optional<ExactSamples> exact = {};
  /// For floats that were read as 16-bit samples, each slice's own rescale. Otherwise empty.
  std::vector<ValueScale> sliceRescales = {};
  std::map<std::string, LinkedImage> images = {};  ///< The document's other sources, by name.
  Registrations registrations = {};  ///< What a workspace's steps had found when it was saved.
  /// Set in place of `voxels` for an array that was already in an engine's memory.
  std::shared_ptr<const Voxels> resident = {};

  /// The grid of the whole scan, to which voxel indices in steps, tables and measurements refer.
  Grid wholeGrid() const { return roi ? roi->wholeGridFrom(grid) : grid; }
};

/// The styles and layers of the labels of a scan and of its other images, which share no label.
ImportedLabels allImportedLabels(const Scan& scan);

/// False for what can only be a sample: no orientation, no medical values, and no size of 5 cm or
/// more.
bool mayBePatient(const Scan& scan);

/// Returns all notices for a scan: those from loading it, those about unknown geometry, and those
/// from its imported labels and other images.
std::vector<std::string> noticesOf(const Scan& scan, bool needsOrientation = true);

/// Replaces the whole grid's spacing in millimetres, the directions of its axes, or both.
void setGeometry(Scan& scan, const std::optional<glm::dvec3>& spacing,
                 const std::optional<glm::dmat3>& direction);

}  // namespace vxs
