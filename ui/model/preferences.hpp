#pragma once

#include <QSettings>

#include "volume/io/input_file.hpp"

namespace vxs::ui {

/// What is remembered from one run to the next, in `voxelsmith/window.ini` among the user's
/// configuration.
class Preferences : public QObject {
  Q_OBJECT

 public:
  Preferences();

  QSettings& stored() { return stored_; }
  bool hidesPatient() const { return hidesPatient_; }
  void setHidesPatient(bool on);
  /// A message as it may be shown: while patient details are hidden, without its full paths and
  /// the names of files that were passed over.
  QString discreet(const QString& message) const;
  /// The latest first.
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
  /// Kept here, since `stored_` takes in what other windows store.
  bool hidesPatient_ = stored_.value("hide-patient").toBool();
};

}  // namespace vxs::ui
