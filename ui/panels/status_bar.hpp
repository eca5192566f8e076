#pragma once

#include "ui/context/app_context.hpp"

#include <QStatusBar>

namespace vxs::ui {

/// Shows the voxel under the pointer (or else the scan's size and the cursor), the progress of long
/// tasks with a Cancel button, and the engine in use.
class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  explicit StatusBar(AppContext& app);

 private:
  void addReadout(AppContext& app);
  void addProgress(Session& session);
  void addEngineLabel(const Session& session);

  std::optional<glm::dvec3> pointer_;
};

}  // namespace vxs::ui
