#include <QDockWidget>
#include <QPushButton>

#include "ui/context/app_context.hpp"
#include "ui/dialogs/prompts.hpp"
#include "ui/panels/results/image_choice.hpp"
#include "ui/panels/results/panels.hpp"
#include "ui/session/document_host.hpp"
#include "ui/widgets/plot.hpp"

namespace vxs::ui {
namespace {

class CurvesPanel final : public QWidget {
 public:
  CurvesPanel(AppContext& app, const QDockWidget& dock) : app_(app) {
    plot_->setMinimumHeight(9 * fontMetrics().height());
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    setLayout(vbox(
        {hbox({{status_, 1}, makeImageChoice(app.session, "curves-image"), write_}), {plot_, 1}},
        {6, 2, 6, 4}, 4));
    connect(&dock, &QDockWidget::visibilityChanged, this, [this](bool seen) {
      seen_ = seen;
      measure();
    });
    for (const auto signal : {&Session::changed, &Session::imageChosen})
      connect(&app.session, signal, this, &CurvesPanel::measure);
    connect(&app.tools, &ToolManager::optionsChanged, this, &CurvesPanel::plot);
  }

 private:
  /// Identifies curves by the document, the labels, the steps and the measured image.
  using Key = std::optional<std::tuple<int, std::vector<std::uint64_t>, Steps, std::string>>;

  void measure() {
    const Snapshot& document = app_.session.snapshot();
    Key wanted;
    if (seen_ && document.shown.hasLabels())
      wanted.emplace(document.opening, document.shown.labelVersions(), document.shownSteps,
                     app_.session.chosenImage());
    if (std::exchange(wanted_, wanted) == wanted && wanted) return;
    app_.session.cancelQuery(this);
    present({}, wanted ? tr("Measuring each time point\u2026")
                       : tr("Label a region to see its time curve."));
    if (!wanted) return;
    app_.session.postQuery(this,
                           [this, image = app_.session.chosenImage()](
                               DocumentHost& host, Progress& progress) -> Session::QueryCallback {
                             try {
                               return [this, points = host.timeCurves(image, {}, progress)] {
                                 present(points, {});
                               };
                             } catch (const Cancelled&) {
                               throw;
                             } catch (const Error& error) {
                               return [this, cause = toQt(error.what())] {
                                 present({}, app_.preferences.redacted(cause));
                               };
                             }
                           });
  }

  void present(std::vector<TimePoint> points, const QString& status) {
    points_ = std::move(points);
    status_->setText(status);
    write_->setEnabled(!points_.empty());
    plot();
  }

  void plot() {
    const Level label = app_.tools.options().label;
    const bool isTimed = std::ranges::all_of(
        points_, [](const TimePoint& point) { return point.seconds.has_value(); });
    QPolygonF curve;
    for (double index = 1; const auto& [seconds, labels] : points_) {
      const auto own = std::ranges::find(labels, label, &LabelStatistics::label);
      if (own != labels.end() && own->values.hasValues)
        curve << QPointF(isTimed ? seconds.value_or(0) : index, own->values.mean);
      ++index;
    }
    std::ranges::stable_sort(curve, {}, &QPointF::x);
    plot_->setCurve(curve);
    plot_->setUnits(isTimed ? tr("s") : tr("time points"),
                    toQt(app_.session.chosenValues().info.unit));
    if (points_.empty()) return;
    const QString name = toQt(nameOf(label, app_.session.snapshot().shown.labelStyles));
    status_->setText(curve.isEmpty()
                         ? tr("%1 has no voxels. Choose another under Labels.").arg(name)
                         : tr("The mean of %1").arg(name));
  }

  AppContext& app_;
  QLabel* status_ = named("curves-status", plainLabel());
  Plot* plot_ = named("curve", new Plot);
  QPushButton* write_ = makeButton(
      "write-curves", tr("Export\u2026"), tr("The curves of all labels"),
      [this] { askWhereToExport(window(), app_, Table::Curves, app_.labels.columns()); });
  bool seen_ = false;
  Key wanted_;
  std::vector<TimePoint> points_;
};

}  // namespace

QWidget* makeCurvesPanel(AppContext& app, const QDockWidget& dock) {
  return new CurvesPanel(app, dock);
}

}  // namespace vxs::ui
