#include "ui/panels/bars.hpp"

#include "ui/context/app_context.hpp"

#include <QProgressBar>
#include <QRegularExpression>
#include <QStatusBar>
#include <QTimer>
#include <QToolButton>

#include "ui/session/document_host.hpp"
#include "ui/viewmodel/directions.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/sizes.hpp"
#include "ui/widgets/text.hpp"
#include "volume/core/text.hpp"

namespace vxs::ui {
namespace {

constexpr int kMessageMilliseconds = 6000;

QString describe(const Scene& scene) {
  const Grid& grid = scene.state().grid;
  const glm::ivec3 voxel = scene.snapshot().scan->wholeGrid().voxelAt(scene.cursor());
  const SizeUnit unit = fittingUnit(grid.finestSpacing(), Dimension::Length);
  const auto side = [&](int axis) { return shortNumber(grid.spacing[axis] / unit.size, 3); };
  const QString sides = grid.spacingKnown
                            ? tr("%1 x %2 x %3 %4").arg(side(0), side(1), side(2), unit.symbol)
                            : tr("unknown size");
  return tr("%1 voxels of %2    slices meet at voxel %3, %4, %5")
      .arg(toQt(formatSize(grid.size)), sides)
      .arg(voxel.x)
      .arg(voxel.y)
      .arg(voxel.z);
}

QString describePosition(const glm::dvec3& position, const Grid& grid) {
  return QString("%1, %2, %3 mm")
      .arg(coordinateText(position, 0, grid), coordinateText(position, 1, grid),
           coordinateText(position, 2, grid));
}

/// Formats the probe's readout. Voxel indices refer to the source scan, as they do in steps.
QString describeProbe(const Probe& probe, const glm::dvec3& position, const State& state) {
  const glm::ivec3 voxel = state.source->wholeGrid().voxelAt(position);
  QStringList parts{(shortNumber(probe.value, 6) + " " + toQt(state.unit)).trimmed(),
                    tr("voxel %1, %2, %3").arg(voxel.x).arg(voxel.y).arg(voxel.z)};
  if (state.grid.spacingKnown) parts << describePosition(position, state.grid);
  for (qsizetype place = 1; const auto& [name, value] : probe.otherValues)
    parts.insert(place++,
                 toQt(name) + " " +
                     (shortNumber(value, 6) + " " + toQt(state.imageNamed(name).unit)).trimmed());
  for (const Level label : probe.labels) parts << toQt(nameOf(label, state.labelStyles));
  return parts.join("     ");
}

class StatusBar final : public QStatusBar {
 public:
  explicit StatusBar(AppContext& app) {
    Session& session = app.session;
    setSizeGripEnabled(false);
    addReadout(app);
    addProgress(session);
    addEngineLabel(session);
    connect(&session, &Session::cancelled, this,
            [this] { showMessage(tr("Cancelled"), kMessageMilliseconds); });
    connect(&app.exports, &ExportController::exported, this, [this, &app](const QString& message) {
      showMessage(app.preferences.redacted(message), kMessageMilliseconds);
    });
    connect(&session, &Session::started, this, &QStatusBar::clearMessage);
  }

 private:
  void addReadout(AppContext& app) {
    QLabel* label = named("readout", plainLabel());
    label->setContentsMargins(4, 0, 0, 0);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    addWidget(label, 1);
    const auto read = [this, label, &app] {
      if (!pointer_) return label->setText(describe(app.scene));
      app.session.postQuery(
          label, [this, label, &app, position = *pointer_](DocumentHost& host, Progress& progress) {
            const auto probe = probeAt(host.engine(), host.state(), position, progress);
            return [this, label, &app,
                    text = probe ? describeProbe(*probe, position, host.state()) : QString()] {
              label->setText(pointer_ && !text.isEmpty() ? text : describe(app.scene));
            };
          });
    };
    connect(&app.scene, &Scene::cursorMoved, label, read);
    connect(&app.session, &Session::changed, label, read);
    connect(&app.tools, &ToolManager::pointerMoved, label,
            [this, read](const std::optional<glm::dvec3>& position) {
              if (position) clearMessage();
              pointer_ = position;
              read();
            });
  }

  void addProgress(Session& session) {
    QLabel* duration = plainLabel();
    duration->setForegroundRole(QPalette::PlaceholderText);
    auto* bar = new QProgressBar;
    bar->setFixedWidth(180);
    auto* cancel = named("cancel", new QToolButton);
    cancel->setText(tr("Cancel"));
    cancel->setToolTip(tr("Stop the running task, and leave everything as it was (Esc)"));
    // The label is as high as the Cancel button, so that the views keep their size when the button
    // appears. Its width is fixed, so that a new duration does not trigger a layout of the window.
    duration->setFixedSize(fontMetrics().horizontalAdvance("88888 ms"),
                           cancel->sizeHint().height());
    duration->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    bar->setMaximumHeight(cancel->sizeHint().height());
    for (QWidget* widget : std::initializer_list<QWidget*>{duration, bar, cancel})
      addPermanentWidget(widget);
    const auto showBusy = [=](bool busy) {
      bar->setVisible(busy);
      cancel->setVisible(busy);
    };
    showBusy(false);

    // The progress bar appears at the first tick, so that short tasks do not make it flicker.
    auto* ticker = new QTimer(this);
    ticker->setInterval(150);
    connect(ticker, &QTimer::timeout, this, [=, &session] {
      bar->setValue(static_cast<int>(100 * session.fraction()));
      showBusy(true);
    });
    connect(&session, &Session::started, this, [=](const QString& what) {
      bar->setFormat(what + " %p%");
      ticker->start();
    });
    connect(&session, &Session::finished, this, [=] {
      ticker->stop();
      showBusy(false);
    });
    connect(&session, &Session::changed, this, [duration, &session] {
      const Snapshot& document = session.snapshot();
      const double milliseconds = 1000 * document.seconds;
      duration->setText(document.shownSteps != document.steps
                            ? tr("%1 ms").arg(milliseconds, 0, 'f', milliseconds < 10 ? 1 : 0)
                            : QString());
    });
    connect(cancel, &QToolButton::clicked, &session, &Session::cancel);
  }

  void addEngineLabel(const Session& session) {
    // The label shows only the first sentence, which gives the reason; the tooltip adds the advice.
    const QString why =
        session.engineReason().section(". ", 0, 0).remove(QRegularExpression("\\.$"));
    constexpr int kWidestReason = 30;
    const int width = kWidestReason * fontMetrics().averageCharWidth();
    QLabel* label = plainLabel(session.engineSummary() + ": " +
                               fontMetrics().elidedText(why, Qt::ElideRight, width));
    label->setObjectName("engine");
    label->setToolTip(plainTip(session.engineReason()));
    label->setContentsMargins(8, 0, 4, 0);
    addPermanentWidget(label);
  }

  std::optional<glm::dvec3> pointer_;
};

}  // namespace

QStatusBar* makeStatusBar(AppContext& app) { return new StatusBar(app); }

}  // namespace vxs::ui
