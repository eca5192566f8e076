#pragma once

#include "ui/viewmodel/label_statistics_model.hpp"
#include "ui/viewmodel/scene.hpp"
#include "ui/viewmodel/step_draft.hpp"

namespace vxs::ui {

/// While a step that takes strokes is open, hides a label that fills most of the volume. That label
/// is the background, and would cover all others in 3D. A label that the user shows again stays
/// shown.
class BackgroundLabel : public QObject {
 public:
  BackgroundLabel(Session& session, Scene& scene, const StepDraft& draft,
                  const LabelStatisticsModel& labels);

 private:
  void follow();

  Session& session_;
  Scene& scene_;
  const StepDraft& draft_;
  const LabelStatisticsModel& labels_;
  Level hidden_ = 0;
};

}  // namespace vxs::ui
