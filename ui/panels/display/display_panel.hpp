#pragma once

class QWidget;

namespace vxs::ui {

struct AppContext;

/// Makes the panel of display settings for the 3D view and the slices, with a button to save a
/// picture.
QWidget* makeDisplayPanel(AppContext& app);

}  // namespace vxs::ui
