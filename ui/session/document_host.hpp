#pragma once

#include "ui/session/session.hpp"

#include "ui/session/shared_context.hpp"
#include "volume/document/document.hpp"
#include "volume/document/source.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::ui {

/// Where a document's scan came from.
struct Input {
  SourceLink link;  ///< The source's files, which no export may overwrite.
  std::shared_ptr<VolumeCatalogue> catalogue = {};
  std::size_t volume = 0;  ///< The volume's index in the catalogue.
};

/// Owns the worker thread's objects: the engine, the open document, and its display textures.
class DocumentHost {
 public:
  DocumentHost(QOffscreenSurface& surface, const BackendFactory& makeBackend);

  const gl::Backend& backend() const { return backend_; }
  Engine& engine() const { return *backend_.engine; }
  const MemoryPolicy& memoryPolicy() const { return memoryPolicy_; }
  bool hasDocument() const { return document_ != nullptr; }
  Document& document() const { return *document_; }
  const State& state() const { return document_->state(); }
  const Input& input() const { return input_; }

  /// A serial number that increases with each opened document.
  int opening() const { return opening_; }

  /// Starts a new document on `scan`, with no steps and with the given drawn measurements.
  void adopt(Scan scan, Input input, std::string measurements = {});
  /// Allows long gaps between slices to be interpolated in all later reads of the input.
  void allowLongGaps();
  // The next four functions replace the document's source scan, each as one undo entry.
  void importLabels(const Path& path, Progress& progress);
  void setGeometry(const std::optional<glm::dvec3>& spacing,
                   const std::optional<glm::dmat3>& direction, Progress& progress);
  void showTimePoint(std::size_t number, Progress& progress);
  void showRegion(const std::optional<Box>& box, Progress& progress);

  Snapshot snapshot();
  /// Whether the intensities have become another quantity since the last call.
  bool takeQuantityIsNew() { return std::exchange(quantityIsNew_, false); }

  /// Exports of one source share a DICOM study, so that a SEG can refer to an exported series.
  Provenance provenance(bool anonymize) const;
  void rememberExport(const Provenance& provenance);

 private:
  void show(const State& state, int opening);
  /// Reruns the steps on another volume or region of the input, keeping geometry and labels.
  void showVoxels(std::size_t volume, const std::optional<RegionOfInterest>& roi, std::string name,
                  Progress& progress);
  const Scan& loaded(std::size_t volume, const std::optional<RegionOfInterest>& roi,
                     Progress& progress);
  /// The catalogue index of the document's current scan.
  std::size_t volume() const;

  SharedContext context_;
  gl::Backend backend_;
  MemoryPolicy memoryPolicy_{backend_};
  gl::ShownState shown_;
  std::unique_ptr<Document> document_;
  int opening_ = 0;
  Input input_;
  /// Snapshots share the link instead of copying it, as a series may have thousands of files.
  std::shared_ptr<const SourceLink> link_;
  std::size_t linked_ = 0;  ///< The volume that `link_` names.
  std::string patient_;
  std::vector<std::size_t> timePoints_;  ///< The catalogue index of each time point.
  /// The loaded time points and regions, which undo may still need, keyed by catalogue index.
  std::multimap<std::size_t, Scan> loaded_;
  IntensitySummary values_;
  std::pair<int, std::string> summarizedQuantity_;  ///< The opening and derivation of `values_`.
  std::optional<RegionOfInterest> summarizedRoi_;
  bool quantityIsNew_ = false;
  std::optional<dicom::Study> exported_;
  std::shared_ptr<const HostVolume> exportedVoxels_;
  Grid exportedGrid_;
};

/// Attaches the labels at `path` to the scan, and appends the files that were read to `files`.
void addLabels(Scan& scan, const Path& path, std::vector<Path>& files, Progress& progress);

}  // namespace vxs::ui
