#pragma once

class QWidget;

namespace vxs::ui {

struct Workbench;

/// Makes the fixed-height bar that shows the current tool's options and a usage hint.
QWidget* makeOptionsBar(Workbench& bench);

}  // namespace vxs::ui
