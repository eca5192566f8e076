#pragma once

#include "ui/session/session.hpp"
#include "volume/pipeline/job_spec.hpp"
#include "volume/pipeline/mesh_preview.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::ui {

enum class Table {
  Labels,
  Components,
  ComponentsByCorners,
  Measures,
  Curves,
  Branches,
  Histogram,
  Profile
};

/// Exports what the views show, including any preview, through the same pipeline as
/// `voxelsmith-cli`.
class ExportController : public QObject {
  Q_OBJECT

 public:
  explicit ExportController(Session& session) : session_(session) {}

  /// Exports the chosen image, or the labels.
  void exportVolume(const Path& path, Role role);
  void exportMesh(const Path& path, const MeshOptions& options);
  /// Exports the values of the chosen image, with the optional `columns`.
  void exportTable(const Path& path, Table table, const std::vector<std::string>& columns = {});
  void exportClassifier(const Path& path) { exportOutputs(path, {.classifier = path}); }
  /// Exports the transform of the chosen image.
  void exportTransform(const Path& path) {
    exportOutputs(path, {.transforms = {{session_.chosenImage(), path}}});
  }
  void exportInstances(const Path& path) { exportOutputs(path, {.instances = path}); }
  /// Writes the report of the chosen image, with the optional `columns`.
  void exportReport(const Path& path, const std::string& title,
                    const std::vector<std::string>& columns);
  void saveRecipe(const Path& path);

  void setAnonymizing(bool on) { anonymizing_ = on; }
  bool isAnonymizing() const { return anonymizing_; }
  /// Returns a token that keeps `isExporting` true while it is held.
  std::shared_ptr<void> markExporting() { return acquireToken(exporting_); }
  bool isExporting() const { return !exporting_.expired(); }

 Q_SIGNALS:
  void exported(const QString& message, const QStringList& notices);
  /// The format holds no overlap. Calling `flatten` exports a copy of the labels without it.
  void needsFlattening(const QString& cause, const std::function<void()>& flatten);

 private:
  /// Writes an export's files on the worker thread.
  using Writer =
      std::function<void(DocumentHost&, OutputFiles&, Provenance&, Progress&, const NoticeSink&)>;

  void write(const Path& path, const Writer& writer);
  void exportOutputs(const Path& path, const OutputOptions& outputs, const LabelList& leftOut = {},
                     bool flattens = false);

  Session& session_;
  bool anonymizing_ = false;
  std::weak_ptr<int> exporting_;
};

}  // namespace vxs::ui
