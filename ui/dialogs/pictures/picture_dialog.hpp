#pragma once

class QWidget;

namespace vxs::ui {

struct AppContext;

/// Opens the modeless dialog that saves or copies a figure, or saves a movie. A scan must be open.
void showPictureDialog(QWidget* parent, AppContext& app);

}  // namespace vxs::ui
