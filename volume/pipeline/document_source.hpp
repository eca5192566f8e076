#pragma once

#include <map>
#include "volume/document/source.hpp"
#include "volume/document/workspace.hpp"
#include "volume/pipeline/memory_policy.hpp"
#include "volume/pipeline/volume_catalogue.hpp"

namespace vxs {

inline constexpr const char* kNoFiles =
    "This needs the scan's own files. Save the steps as a recipe, open those files, and run it.";
inline constexpr const char* kNoLabelFile =
    "The file of the imported labels is not known. Import them again.";

/// The files behind an open document, from which other time points, regions and labels are loaded.
/// Functions that take `present`, the document's scan, return the scan that should replace it.
class DocumentSource {
 public:
  /// A source that has no files to read again, such as the built-in sample, if `catalogue` is null.
  explicit DocumentSource(Scan scan = {}, SourceLink link = {},
                          std::shared_ptr<VolumeCatalogue> catalogue = {}, std::size_t volume = 0);

  /// Loads a volume of `catalogue` with its other channels, or an overview if it is too large.
  /// Throws a `LongGap` unless `fillGaps` or the catalogue's request allows one.
  static DocumentSource open(const std::shared_ptr<VolumeCatalogue>& catalogue,
                             VolumeReader& reader, bool fillGaps, const MemoryPolicy& policy,
                             Progress& progress);
  /// The source of a loaded workspace. Its files are listed again, to find its time points, unless
  /// the scan is embedded.
  static DocumentSource of(const Workspace& workspace, Progress& progress);

  const Scan& firstScan() const { return loaded_.find(volume_)->second; }
  void setFirstScan(Scan scan) { loaded_.find(volume_)->second = std::move(scan); }
  const std::shared_ptr<VolumeCatalogue>& catalogue() const { return catalogue_; }
  /// All files that have been read, which no export may overwrite.
  const std::vector<Path>& files() const { return link_.files; }
  /// The catalogue index of each time point.
  const std::vector<std::size_t>& timePoints() const { return timePoints_; }
  /// The catalogue index of the volume that `scan` was loaded from.
  std::size_t volumeOf(const Scan& scan) const;
  /// The link that a workspace needs to find `scan` again. It is shared, as a series may have
  /// thousands of files.
  std::shared_ptr<const SourceLink> linkTo(const Scan& scan);

  /// Allows long gaps between slices to be interpolated in all later reads.
  void allowLongGaps();
  /// Adds the labels of some files or folders to those that were imported before. They belong to
  /// `image`.
  Scan withLabels(Scan present, const std::vector<Path>& labels, Progress& progress,
                  const std::string& image = kScanName);
  /// Adds a volume of `catalogue` and its other channels as images. They get names that are not
  /// `taken`.
  static Scan withImages(Scan present, const VolumeCatalogue& catalogue, std::size_t volume,
                         bool fillGaps, const MemoryPolicy& policy, std::vector<std::string> taken,
                         Progress& progress);
  /// The names of the images that are the scan's other channels, in order.
  std::vector<std::string> channelsIn(const Scan& scan) const;
  /// Like `setGeometry`, for the scan and its other channels.
  Scan withGeometry(Scan present, const std::optional<glm::dvec3>& spacing,
                    const std::optional<glm::dmat3>& direction) const;
  /// The region of interest for a box of the whole scan. With no box, it is the overview, or
  /// nothing if the whole scan fits.
  std::optional<RegionOfInterest> regionFor(const Scan& present, const std::optional<Box>& box,
                                            const MemoryPolicy& policy) const;
  /// Another volume or region of the input, with the geometry and the labels of `present`.
  Scan withVoxels(const Scan& present, std::size_t volume,
                  const std::optional<RegionOfInterest>& roi, Progress& progress);

 private:
  /// Links `scan` to the channels `names` of the time point `volume`, by their indices among
  /// channels.
  void linkChannels(Scan& scan, std::size_t volume, const std::map<std::string, std::size_t>& names,
                    Progress& progress);
  std::map<std::string, std::size_t> channelIndicesIn(const Scan& scan) const;
  const Scan& loaded(std::size_t volume, const std::optional<RegionOfInterest>& roi,
                     Progress& progress);

  SourceLink link_;
  std::shared_ptr<VolumeCatalogue> catalogue_;
  std::size_t volume_;  ///< The volume that was opened.
  std::vector<std::size_t> timePoints_;
  /// The loaded time points and regions, which undo may still need, keyed by catalogue index.
  std::multimap<std::size_t, Scan> loaded_;
  std::shared_ptr<const SourceLink> shared_;  ///< Null if `link_` has changed since `linkTo`.
  std::size_t linked_ = 0;                    ///< The volume that `shared_` names.
};

}  // namespace vxs
