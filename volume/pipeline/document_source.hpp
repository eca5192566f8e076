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

  /// Loads a volume of `catalogue`, or an overview of it if it is too large. Throws a `LongGap`
  /// unless `fillGaps` or the catalogue's request allows one.
  static DocumentSource open(const std::shared_ptr<VolumeCatalogue>& catalogue,
                             VolumeReader& reader, bool fillGaps, const MemoryPolicy& policy,
                             Progress& progress);
  /// The source of a loaded workspace. Its files are listed again, to find its time points, unless
  /// the scan is embedded.
  static DocumentSource of(const Workspace& workspace, Progress& progress);

  const Scan& firstScan() const { return loaded_.find(volume_)->second; }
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
  Scan withLabels(Scan present, const Path& labels, Progress& progress);
  /// The region of interest for a box of the whole scan. With no box, it is the overview, or
  /// nothing if the whole scan fits.
  std::optional<RegionOfInterest> regionFor(const Scan& present, const std::optional<Box>& box,
                                            const MemoryPolicy& policy) const;
  /// Another volume or region of the input, with the geometry and the labels of `present`.
  Scan withVoxels(const Scan& present, std::size_t volume,
                  const std::optional<RegionOfInterest>& roi, Progress& progress);

 private:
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
