#include "ui/panels/display/display_panel.hpp"

#include "ui/viewmodel/render_queue.hpp"

#include <QPushButton>
#include <QVBoxLayout>

#include "ui/dialogs/picture_dialog.hpp"
#include "ui/panels/display/forms.hpp"

namespace vxs::ui {

DisplayPanel::DisplayPanel(Scene& scene) : scene_(scene), renderQueue_(new RenderQueue(scene)) {
  setObjectName("display");
  renderQueue_->setParent(this);
  auto* picture = new QPushButton(tr("Save a picture\u2026"));
  picture->setObjectName("save-picture");
  connect(picture, &QPushButton::clicked, this, &DisplayPanel::askToSavePicture);

  auto* contents = new QWidget;
  auto* column = new QVBoxLayout(contents);
  column->setContentsMargins(6, 6, 6, 6);
  for (QWidget* form : {makeVolumeForm(scene, *renderQueue_), makeSliceForm(scene),
                        makeClippingForm(scene), makeLightingForm(scene)})
    column->addWidget(form);
  column->addWidget(picture);
  column->addStretch();
  contents->setEnabled(false);
  connect(&scene, &Scene::valuesChanged, contents, [contents] { contents->setEnabled(true); });

  setWidget(contents);
  setWidgetResizable(true);
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void DisplayPanel::askToSavePicture() {
  if (!scene_.isEmpty()) (new PictureDialog(scene_, *renderQueue_, this))->show();
}

}  // namespace vxs::ui
