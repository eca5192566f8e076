#pragma once

class QWidget;

namespace vxs::ui {

class Session;
class StepDraft;

/// Makes the widget with the edited step's form, its warnings, and the buttons to keep or discard
/// it.
QWidget* makeStepEditor(Session& session, StepDraft& draft);

}  // namespace vxs::ui
