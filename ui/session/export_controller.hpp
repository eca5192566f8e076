#pragma once

#include "ui/session/session.hpp"
#include "volume/pipeline/mesh_export.hpp"
#include "volume/pipeline/volume_export.hpp"

namespace vxs::ui {

enum class Table { Labels, Components, ComponentsByCorners, Measures };

/// Exports what the views show, including any preview, through the same pipeline as
/// `voxelsmith-cli`.
class ExportController : public QObject {
  Q_OBJECT

 public:
  explicit ExportController(Session& session) : session_(session) {}

  void exportVolume(const Path& path, Role role);
  void exportMesh(const Path& path, const MeshOptions& options);
  void exportTable(const Path& path, Table table);
  void saveRecipe(const Path& path);

  void setAnonymizing(bool on) { anonymizing_ = on; }
  bool isAnonymizing() const { return anonymizing_; }
  /// Returns a token that keeps `isExporting` true while it is held.
  std::shared_ptr<void> markExporting() { return acquireToken(exporting_); }
  bool isExporting() const { return !exporting_.expired(); }

 Q_SIGNALS:
  void exported(const QString& message, const QStringList& notices);

 private:
  /// Writes an export's files on the worker thread.
  using Writer =
      std::function<void(DocumentHost&, OutputFiles&, Provenance&, Progress&, const NoticeSink&)>;

  void write(const Path& path, const Writer& writer);
  void exportOutputs(const Path& path, const OutputOptions& outputs, const LabelList& leftOut = {});

  Session& session_;
  bool anonymizing_ = false;
  std::weak_ptr<int> exporting_;
};

}  // namespace vxs::ui
