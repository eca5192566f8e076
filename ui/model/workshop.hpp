#pragma once

#include "ui/model/session.hpp"

#include "ui/model/shared_context.hpp"
#include "volume/document/document.hpp"
#include "volume/document/source.hpp"
#include "volume/io/output/export.hpp"

namespace vxs::ui {

/// Where a document's scan came from.
struct Input {
  SourceLink link;  ///< No export may replace one of its files.
  std::shared_ptr<Catalogue> catalogue = {};
  std::size_t volume = 0;  ///< In the catalogue.
};

/// All that lives on the worker thread: the engine, the open document, and its way to the screen.
class Workshop {
 public:
  Workshop(QOffscreenSurface& surface, const BackendFactory& makeBackend);

  const gl::Backend& backend() const { return backend_; }
  Engine& engine() const { return *backend_.engine; }
  const Room& room() const { return room_; }
  bool hasDocument() const { return document_ != nullptr; }
  Document& document() const { return *document_; }
  const State& state() const { return document_->state(); }
  const Input& input() const { return input_; }

  /// Another number for each document.
  int opening() const { return opening_; }

  /// Starts a document with no steps, and with these drawn measurements.
  void adopt(Scan scan, Input input, std::string measurements = {});
  /// Lets long gaps be interpolated in all that is read from the input from now on.
  void allowLongGaps();
  // These change the document's source, as entries of its history.
  void importLabels(const Path& path, Progress& progress);
  void setGeometry(const std::optional<glm::dvec3>& spacing,
                   const std::optional<glm::dmat3>& direction, Progress& progress);
  void showTimePoint(std::size_t number, Progress& progress);
  void showRegion(const std::optional<Box>& box, Progress& progress);

  Snapshot snapshot();
  /// Whether the intensities have become another quantity since this was last asked.
  bool takeQuantityIsNew() { return std::exchange(quantityIsNew_, false); }

  /// Exports of one source share a study, so that a SEG can refer to the series before it.
  Provenance provenance(bool anonymize) const;
  void rememberExport(const Provenance& provenance);

 private:
  void show(const State& state, int opening);
  /// Puts other voxels of the input under the steps, with the present geometry and labels.
  void showVoxels(std::size_t volume, const std::optional<Excerpt>& excerpt, std::string name,
                  Progress& progress);
  const Scan& loaded(std::size_t volume, const std::optional<Excerpt>& excerpt, Progress& progress);
  /// Of the document's present scan, in the catalogue.
  std::size_t volume() const;

  SharedContext context_;
  gl::Backend backend_;
  Room room_{backend_};
  gl::ShownState shown_;
  std::unique_ptr<Document> document_;
  int opening_ = 0;
  Input input_;
  /// Snapshots share it, as a series may have thousands of files.
  std::shared_ptr<const SourceLink> link_;
  std::size_t linked_ = 0;  ///< The volume that `link_` names.
  std::string patient_;
  std::vector<std::size_t> timePoints_;  ///< In the catalogue.
  /// The time points and excerpts that the history may hold, by their volumes in the catalogue.
  std::multimap<std::size_t, Scan> loaded_;
  Overview values_;
  std::pair<int, std::string> overviewed_;  ///< The opening and derivation of `values_`.
  std::optional<Excerpt> overviewedPart_;
  bool quantityIsNew_ = false;
  std::optional<dicom::Study> exported_;
  std::shared_ptr<const HostVolume> exportedVoxels_;
  Grid exportedGrid_;
};

/// Also notes the files that it reads.
void addLabels(Scan& scan, const Path& path, std::vector<Path>& files, Progress& progress);

}  // namespace vxs::ui
