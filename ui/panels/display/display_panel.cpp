#include "ui/panels/display/display_panel.hpp"

#include "ui/viewmodel/render_queue.hpp"

#include "ui/dialogs/prompts.hpp"
#include "ui/panels/display/forms.hpp"
#include "ui/widgets/rows.hpp"

namespace vxs::ui {

DisplayPanel::DisplayPanel(Scene& scene) : scene_(scene), renderQueue_(new RenderQueue(scene)) {
  setObjectName("display");
  renderQueue_->setParent(this);
  QWidget* contents = widgetOf(
      vbox({makeVolumeForm(scene, *renderQueue_), makeSliceForm(scene), makeClippingForm(scene),
            makeLightingForm(scene),
            makeButton("save-picture", tr("Save a picture\u2026"), [this] { askToSavePicture(); }),
            kStretch},
           {6, 6, 6, 6}));
  contents->setEnabled(false);
  connect(&scene, &Scene::valuesChanged, contents, [contents] { contents->setEnabled(true); });

  setWidget(contents);
  setWidgetResizable(true);
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void DisplayPanel::askToSavePicture() {
  if (!scene_.isEmpty()) showPictureDialog(this, scene_, *renderQueue_);
}

}  // namespace vxs::ui
