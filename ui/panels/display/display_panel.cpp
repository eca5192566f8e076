#include "ui/panels/display/display_panel.hpp"

#include "ui/context/app_context.hpp"

#include <QScrollArea>

#include "ui/dialogs/pictures/picture_dialog.hpp"
#include "ui/panels/display/forms.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {

QWidget* makeDisplayPanel(AppContext& app) {
  Scene& scene = app.scene;
  auto* panel = named("display", new QScrollArea);
  QWidget* contents =
      widgetOf(vbox({makeVolumeForm(scene, app.renderQueue), makeCinematicForm(scene),
                     makeSliceForm(scene), makeClippingForm(scene), makeLightingForm(scene),
                     makeButton("save-picture", tr("Save a picture or a movie\u2026"),
                                [panel, &app] { showPictureDialog(panel, app); }),
                     kStretch},
                    {6, 6, 6, 6}));
  contents->setEnabled(false);
  QObject::connect(&scene, &Scene::valuesChanged, contents,
                   [contents] { contents->setEnabled(true); });

  panel->setWidget(contents);
  panel->setWidgetResizable(true);
  panel->setFrameShape(QFrame::NoFrame);
  panel->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return panel;
}

}  // namespace vxs::ui
