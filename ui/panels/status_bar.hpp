#pragma once

#include "ui/workbench.hpp"

#include <QStatusBar>

namespace vxs::ui {

/// What lies under the pointer, or else the scan and the cursor; the progress of long work with a
/// button to cancel it, and the engine.
class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  explicit StatusBar(Workbench& bench);

 private:
  void addReadout(Workbench& bench);
  void addProgress(Session& session);
  void addEngineLabel(const Session& session);

  std::optional<glm::dvec3> pointer_;
};

}  // namespace vxs::ui
