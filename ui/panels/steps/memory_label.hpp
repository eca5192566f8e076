#pragma once

class QWidget;

namespace vxs::ui {

class Session;

/// Makes a label that shows the steps' peak memory requirement, and warns if it does not fit.
QWidget* makeMemoryLabel(Session& session);

}  // namespace vxs::ui
