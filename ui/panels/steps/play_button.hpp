#pragma once

class QPushButton;

namespace vxs::ui {

class Session;
class StepDraft;

/// Makes a button that previews the open step for each number of `iterations` in turn. Pressing it
/// again stops at the number that is shown. It is visible only for `Editor::Evolution`.
QPushButton* makePlayButton(Session& session, StepDraft& draft);

}  // namespace vxs::ui
