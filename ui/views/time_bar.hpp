#pragma once

class QWidget;

namespace vxs::ui {

class Session;

/// A slider over the time points of the open scan. It is hidden if there is only one.
QWidget* makeTimeBar(Session& session);

}  // namespace vxs::ui
