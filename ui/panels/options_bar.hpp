#pragma once

class QWidget;

namespace vxs::ui {

struct AppContext;

/// Makes the fixed-height bar that shows the current tool's options and a usage hint.
QWidget* makeOptionsBar(AppContext& app);

}  // namespace vxs::ui
