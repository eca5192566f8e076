#pragma once

class QWidget;

namespace vxs::ui {

class Session;
class SourceController;

/// A slider over the time points of the open scan. It is hidden if there is only one.
QWidget* makeTimeBar(Session& session, SourceController& sources);

}  // namespace vxs::ui
