#include "ui/viewmodel/background_label.hpp"

#include "ui/widgets/text.hpp"
#include "volume/analysis/label_statistics.hpp"

namespace vxs::ui {

BackgroundLabel::BackgroundLabel(Session& session, Scene& scene, const StepDraft& draft,
                                 const LabelStatisticsModel& labels)
    : session_(session), scene_(scene), draft_(draft), labels_(labels) {
  connect(&session, &Session::opened, this, [this] { hidden_ = 0; });
  connect(&labels, &LabelStatisticsModel::changed, this, &BackgroundLabel::follow);
}

void BackgroundLabel::follow() {
  if (!draft_.takesStrokes() || !labels_.isCurrent()) return;
  Level background = 0;
  for (const LabelStatistics& own : *labels_.statistics()) {
    if (labels_.statistics()->size() > 1 &&
        3 * own.values.voxels > 2 * voxelCount(scene_.state().grid.size))
      background = own.label;
  }
  if (background == hidden_) return;
  scene_.changeAppearance([&](gl::Appearance& appearance) {
    if (hidden_ != 0) appearance.labelAppearances[hidden_].visible = true;
    if (background != 0) appearance.labelAppearances[background].visible = false;
  });
  hidden_ = background;
  if (background == 0) return;
  Q_EMIT session_.noticed({tr("%1 fills most of the volume, so it is hidden as the background. You "
                              "can still paint with it.")
                               .arg(toQt(nameOf(background, scene_.state().labelStyles)))});
}

}  // namespace vxs::ui
