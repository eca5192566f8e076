#pragma once

class QStatusBar;
class QWidget;

namespace vxs::ui {

struct AppContext;

/// Makes the fixed-height bar that shows the current tool's options and a usage hint.
QWidget* makeOptionsBar(AppContext& app);
/// Makes a play button and a slider for the time points of the open scan. They are hidden if there
/// is only one.
QWidget* makeTimeBar(AppContext& app);
/// Makes the bar that shows the voxel under the pointer (or else the scan's size and the cursor),
/// the progress of long tasks with a Cancel button, and the engine in use.
QStatusBar* makeStatusBar(AppContext& app);

}  // namespace vxs::ui
