#pragma once

class QFileDialog;
class QString;
class QWidget;

namespace vxs::ui {

/// A file dialog that starts in the folder that was last used, and deletes itself.
QFileDialog* makeFileDialog(QWidget* parent, const QString& title);

}  // namespace vxs::ui
