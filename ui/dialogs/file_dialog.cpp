#include "ui/dialogs/file_dialog.hpp"

#include <QFileDialog>

#include "ui/session/preferences.hpp"

namespace vxs::ui {

QFileDialog* makeFileDialog(QWidget* parent, const QString& title) {
  const QString folder = Preferences().lastFolder();
  auto* dialog = new QFileDialog(parent, title, QFileInfo(folder).isDir() ? folder : QString());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, dialog,
                   [](const QString& name) { Preferences().rememberFolderOf(name); });
  return dialog;
}

}  // namespace vxs::ui
