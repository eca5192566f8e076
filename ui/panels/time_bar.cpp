#include "ui/panels/bars.hpp"

#include "ui/context/app_context.hpp"

#include <QSlider>

#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {

QWidget* makeTimeBar(AppContext& app) {
  auto* slider = named("time-point", new QSlider(Qt::Horizontal));
  slider->setAccessibleName(tr("Time point"));
  slider->setPageStep(1);
  slider->setTracking(false);  // each change reads files and adds an undo entry
  QLabel* number = plainLabel();
  QWidget* bar =
      widgetOf(hbox({plainLabel(slider->accessibleName()), {slider, 1}, number}, {8, 2, 8, 2}));
  bar->hide();

  const auto showNumber = [slider, number](int point) {
    number->setText(QString("%1 / %2").arg(point + 1).arg(slider->maximum() + 1));
  };
  QObject::connect(slider, &QSlider::sliderMoved, bar, showNumber);
  QObject::connect(slider, &QSlider::valueChanged, bar,
                   [&app](int point) { app.sources.showTimePoint(point); });
  // `finished` also follows a failed task, so the slider then returns to the current time point.
  QObject::connect(&app.session, &Session::finished, bar, [=, &app] {
    const Snapshot& document = app.session.snapshot();
    bar->setVisible(document.timePoints > 1);
    if (slider->isSliderDown()) return;
    const QSignalBlocker quiet(slider);
    slider->setMaximum(static_cast<int>(document.timePoints) - 1);
    slider->setValue(static_cast<int>(document.timePoint));
    showNumber(slider->value());
  });
  return bar;
}

}  // namespace vxs::ui
