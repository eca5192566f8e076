#pragma once

#include <QSettings>

#include "volume/io/files/input_file.hpp"

namespace vxs::ui {

/// The settings that persist between runs, in `voxelsmith/window.ini` in the user's configuration
/// folder.
class Preferences : public QObject {
  Q_OBJECT

 public:
  Preferences();

  QSettings& stored() { return stored_; }
  bool hidesPatient() const { return hidesPatient_; }
  void setHidesPatient(bool on);
  /// Returns the message for display. While patient details are hidden, full paths and the names of
  /// skipped files are removed from it.
  QString redacted(const QString& message) const;
  /// The recently used files, latest first.
  QStringList recentFiles() const { return stored_.value("recent").toStringList(); }
  void addRecentFile(const Path& path);
  void clearRecentFiles() { stored_.remove("recent"); }
  /// Where a file or a folder was last opened or written; or empty.
  QString lastFolder() const { return stored_.value("folder").toString(); }
  void rememberFolderOf(const QString& name);

 Q_SIGNALS:
  void privacyChanged();

 private:
  QSettings stored_;
  /// A cached copy, because `stored_` picks up changes that other windows make.
  bool hidesPatient_ = stored_.value("hide-patient").toBool();
};

}  // namespace vxs::ui
