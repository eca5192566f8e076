#pragma once

class QWidget;

namespace vxs::ui {

struct Workbench;

/// The options of the chosen tool and a hint on its use, in a row that always has the same height.
QWidget* makeOptionsBar(Workbench& bench);

}  // namespace vxs::ui
