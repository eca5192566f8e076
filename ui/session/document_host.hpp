#pragma once

#include "ui/session/session.hpp"

#include "ui/session/shared_context.hpp"
#include "volume/analysis/tables.hpp"
#include "volume/document/document.hpp"
#include "volume/pipeline/document_source.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::ui {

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
  DocumentSource& source() { return source_; }

  /// A serial number that increases with each opened document.
  int opening() const { return opening_; }

  /// Starts a new document on the source's scan, with no steps and with the given drawn
  /// measurements.
  void adopt(DocumentSource source, std::string measurements = {});
  /// Replaces the document's scan and runs the steps on it, as one undo entry called `name`.
  void replaceScan(Scan scan, std::string name, Progress& progress);

  Snapshot snapshot();
  /// Measures the shown labels in `image` at each time point. Throws an `Error` if there is only
  /// one.
  std::vector<TimePoint> timeCurves(const std::string& image, const Extras& extras,
                                    Progress& progress);
  /// Whether the values have changed kind, as from intensities to distances, since the last call.
  bool takeQuantityIsNew() { return std::exchange(quantityIsNew_, false); }

  /// Exports of one source share a DICOM study, so that a SEG can refer to an exported series.
  Provenance provenance(bool anonymize) const;
  void rememberExport(const Provenance& provenance);

 private:
  void show(const State& state, int opening);
  void summarizeOtherImages(const State& state, int opening);

  SharedContext context_;
  gl::Backend backend_;
  MemoryPolicy memoryPolicy_;
  gl::ShownState shown_;
  std::unique_ptr<Document> document_;
  int opening_ = 0;
  DocumentSource source_;
  std::string patient_;
  IntensitySummary values_;
  std::pair<int, std::string> summarizedQuantity_;  ///< The document and step behind `values_`.
  std::optional<RegionOfInterest> summarizedRoi_;
  bool quantityIsNew_ = false;
  std::map<std::string, IntensitySummary> otherValues_;
  std::map<std::string, std::string> otherQuantities_;  ///< What each of those summaries describes.
  std::optional<dicom::Study> exported_;
  std::shared_ptr<const HostVolume> exportedVoxels_;
  Grid exportedGrid_;
};

}  // namespace vxs::ui
