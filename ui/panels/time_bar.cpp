#include "ui/panels/bars.hpp"

#include "ui/context/app_context.hpp"

#include <QSlider>

#include <QDockWidget>
#include <QPushButton>
#include <QTimer>
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {

QWidget* makeTimeBar(AppContext& app) {
  auto* slider = named("time-point", new QSlider(Qt::Horizontal));
  slider->setAccessibleName(tr("Time point"));
  slider->setPageStep(1);
  slider->setTracking(false);  // each change reads files and adds an undo entry
  QLabel* number = plainLabel();
  QPushButton* play = named("play", new QPushButton(tr("Play")));
  play->setCheckable(true);
  QPushButton* curves = makeButton("show-curves", tr("Curves"), [slider] {
    auto* dock = slider->window()->findChild<QDockWidget*>("curves-dock");
    dock->show();
    dock->raise();
  });
  QWidget* bar = widgetOf(hbox(
      {play, plainLabel(slider->accessibleName()), {slider, 1}, number, curves}, {8, 2, 8, 2}));
  bar->hide();

  const auto showNumber = [slider, number](int point) {
    number->setText(QString("%1 / %2").arg(point + 1).arg(slider->maximum() + 1));
  };
  QObject::connect(slider, &QSlider::sliderMoved, bar, showNumber);
  QObject::connect(slider, &QSlider::valueChanged, bar,
                   [&app](int point) { app.sources.showTimePoint(point); });
  // A tick is skipped while the last time point is still loading, so playing never builds a queue.
  constexpr int kMillisecondsPerFrame = 100;
  auto* ticker = new QTimer(bar);
  QObject::connect(ticker, &QTimer::timeout, bar, [&app] {
    const Snapshot& document = app.session.snapshot();
    if (!app.session.isBusy())
      app.sources.showTimePoint((document.timePoint + 1) % document.timePoints, true);
  });
  QObject::connect(play, &QPushButton::toggled, bar,
                   [=](bool on) { on ? ticker->start(kMillisecondsPerFrame) : ticker->stop(); });
  const auto stop = [play] { play->setChecked(false); };
  for (const auto signal : {&Session::opened, &Session::cancelled})
    QObject::connect(&app.session, signal, bar, stop);
  QObject::connect(&app.session, &Session::failed, bar, stop);
  QObject::connect(&app.sources, &SourceController::needsGapFilled, bar, stop);
  QObject::connect(&app.draft, &StepDraft::opened, bar, stop);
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
