#pragma once

#include "ui/model/scene.hpp"

#include "ui/model/earlier_states.hpp"
#include "ui/model/label_census.hpp"
#include "ui/model/measurements.hpp"
#include "ui/model/preferences.hpp"
#include "ui/model/step_draft.hpp"
#include "ui/model/work_keeper.hpp"
#include "ui/tools/tool_box.hpp"

namespace vxs::ui {

/// The non-widget objects that a window's menus, panels and tools share.
struct AppContext {
  explicit AppContext(const BackendFactory& makeBackend) : session(makeBackend) {}

  Preferences preferences;
  Session session;
  Scene scene{session};
  StepDraft draft{session};
  Measurements measurements{session};
  LabelStatisticsModel labels{session, LabelStatisticsModel::Subject::Labels};
  EarlierStates earlierStates{session, scene, draft};
  ToolManager tools{session, scene, draft, measurements};
  WorkspaceManager workspaces{session, scene, measurements};
};

}  // namespace vxs::ui
