#include "ui/session/preferences.hpp"

#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

#include "ui/widgets/text.hpp"
#include "volume/io/common/reader.hpp"

namespace vxs::ui {

Preferences::Preferences()
    : stored_(QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) +
                  "/voxelsmith/window.ini",
              QSettings::IniFormat) {}

void Preferences::setHidesPatient(bool on) {
  hidesPatient_ = on;
  stored_.setValue("hide-patient", on);
  Q_EMIT privacyChanged();
}

QString Preferences::redacted(const QString& message) const {
  if (!hidesPatient_) return message;
  // A path may contain spaces and commas, so match up to the colon that starts the cause.
  static const QRegularExpression path(R"((?<!\S)/.*?(?=: |$))");
  QStringList lines = message.split('\n');
  for (QString& line : lines)
    line = toQt(withoutFileNames(line.toStdString())).replace(path, tr("(a file)"));
  return lines.join('\n');
}

void Preferences::addRecentFile(const Path& path) {
  constexpr int kMost = 10;
  if (path.empty()) return;
  const QString name = QDir(QFile::decodeName(path.c_str())).absolutePath();
  QStringList names = recentFiles();
  names.removeAll(name);
  names.prepend(name);
  stored_.setValue("recent", names.mid(0, kMost));
  rememberFolderOf(name);
}

void Preferences::rememberFolderOf(const QString& name) {
  stored_.setValue("folder", QFileInfo(QDir::cleanPath(name)).absolutePath());
}

}  // namespace vxs::ui
