#pragma once

class QWidget;

namespace vxs::ui {

struct AppContext;

/// Makes the panel that lists the images, picks the one to work on, and sets how each is drawn.
/// Files that are dropped on it are added.
QWidget* makeImagesPanel(AppContext& app);

}  // namespace vxs::ui
