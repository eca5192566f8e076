#pragma once

#include "ui/viewmodel/scene.hpp"

#include "ui/session/preferences.hpp"
#include "ui/tools/tool_manager.hpp"
#include "ui/viewmodel/background_label.hpp"
#include "ui/viewmodel/comparison.hpp"
#include "ui/viewmodel/label_statistics_model.hpp"
#include "ui/viewmodel/measurements.hpp"
#include "ui/viewmodel/picture_exporter.hpp"
#include "ui/viewmodel/step_draft.hpp"
#include "ui/viewmodel/workspace_manager.hpp"

namespace vxs::ui {

/// The non-widget objects that a window's menus, panels and tools share.
struct AppContext {
  explicit AppContext(const BackendFactory& makeBackend) : session(makeBackend) {}
  AppContext(const AppContext&) = delete;
  AppContext& operator=(const AppContext&) = delete;
  /// Waits for queued jobs, because they refer to members that are destroyed before the session.
  ~AppContext() { session.cancelAndWait(); }

  Preferences preferences;
  Session session;
  SourceController sources{session};
  ExportController exports{session};
  Scene scene{session};
  StepDraft draft{session};
  Measurements measurements{session};
  LabelStatisticsModel labels{session, LabelStatisticsModel::Subject::Labels};
  BackgroundLabel background{session, scene, draft, labels};
  Comparison comparison{session, scene, draft};
  ToolManager tools{session, scene, draft, measurements};
  WorkspaceManager workspaces{session, sources, exports, scene, measurements};
  RenderQueue renderQueue{scene};
  PictureExporter pictures{session, exports, scene, measurements, renderQueue};
};

}  // namespace vxs::ui
