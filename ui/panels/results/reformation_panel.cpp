#include "ui/context/app_context.hpp"

#include "ui/views/curve_view.hpp"

#include <QDockWidget>
#include <QFormLayout>

#include "gl/pictures/figure_renderer.hpp"
#include "ui/panels/results/panels.hpp"
#include "ui/session/document_host.hpp"
#include "ui/widgets/number_slider.hpp"
#include "ui/widgets/rows.hpp"
#include "ui/widgets/text.hpp"

namespace vxs::ui {
namespace {

class ReformationPanel final : public QWidget {
 public:
  ReformationPanel(AppContext& app, QDockWidget& dock) : app_(app), dock_(dock) {
    auto* section = new CurveView(app.scene, app.measurements, CurveView::Kind::CrossSection);
    angle_->setRange({-180, 180}, 1, -360);
    angle_->setSuffix(tr("\u00B0"));
    place_->setRange({0, 100}, 0.1, 0);
    place_->setSuffix("%");
    setLayout(vbox({{hbox({{straightened_, 3}, {section, 1}}, kNoMargins, 2), 1},
                    hbox({summary_,
                          follow_,
                          plainLabel(tr("Turn")),
                          {angle_, 1},
                          plainLabel(tr("Section")),
                          {place_, 1}},
                         {6, 0, 6, 2})},
                   kNoMargins, 2));
    setMinimumHeight(15 * fontMetrics().height());

    for (const View* view : {straightened_, section})
      connect(view, &View::failed, &app.session, &Session::failed, Qt::QueuedConnection);
    connect(angle_, &NumberSlider::edited, this, [this] {
      gl::CurveCamera turned = app_.scene.curveCamera();
      turned.degrees = angle_->value();
      app_.scene.setCurveCamera(turned);
    });
    connect(place_, &NumberSlider::edited, this,
            [this] { straightened_->moveTo(place_->value() / 100); });
    connect(&app.measurements, &Measurements::changed, this, &ReformationPanel::followSelection);
    connect(&app.scene, &Scene::curveCameraChanged, this, &ReformationPanel::refresh);
    refresh();
  }

 private:
  /// Selecting a curve, as drawing one does, shows it here.
  void followSelection() {
    const int selected = app_.measurements.selected();
    const bool isNew = std::exchange(selected_, selected) != selected;
    if (selected >= 0 && app_.measurements.all().at(selected).kind == Markup::Kind::Curve) {
      gl::CurveCamera following = app_.scene.curveCamera();
      following.curve = app_.measurements.all().at(selected).name;
      app_.scene.setCurveCamera(following);
      // While points are being clicked, the slices must not move under the pointer.
      if (isNew && app_.tools.options().tool != ToolKind::Curve) bringToFront(&dock_);
    }
    refresh();
  }

  void followSkeleton() {
    const Markup* curve = gl::followedCurve(app_.measurements.all(), app_.scene.curveCamera());
    if (curve == nullptr) return;
    app_.session.post(tr("Following the skeleton"), [this, drawn = *curve](DocumentHost& host,
                                                                           Progress& progress) {
      if (!host.hasDocument()) return;
      app_.session.onGuiThread(
          [this, drawn, moved = alongSkeleton(drawn, host.engine(), host.state(), progress)] {
            const std::vector<Markup>& all = app_.measurements.all();
            const auto index =
                static_cast<std::size_t>(std::ranges::find(all, drawn) - all.begin());
            if (index == all.size()) return;
            app_.measurements.move(index, moved.points);
            app_.measurements.finishMove(index);
          });
    });
  }

  void refresh() {
    const gl::CurveCamera& camera = app_.scene.curveCamera();
    const Markup* curve = gl::followedCurve(app_.measurements.all(), camera);
    follow_->setEnabled(curve != nullptr);
    summary_->setText(
        curve == nullptr
            ? tr("Choose Tools, Curve, and click along a vessel.")
            : QString("%1: %2   ")
                  .arg(toQt(curve->name), toQt(captionOf(*curve, app_.scene.state().sourceGrid))));
    for (const auto& [slider, value] :
         {std::pair{angle_, camera.degrees}, {place_, 100 * camera.place}}) {
      slider->setEnabled(curve != nullptr);
      if (std::abs(slider->value() - value) > 1e-6) slider->setValue(value);
    }
  }

  AppContext& app_;
  QDockWidget& dock_;
  CurveView* straightened_ =
      new CurveView(app_.scene, app_.measurements, CurveView::Kind::Straightened);
  QLabel* summary_ = named("curve-summary", plainLabel());
  QPushButton* follow_ = makeButton("follow-skeleton", tr("Follow the skeleton"),
                                    tr("Move the curve onto the shortest path along a skeleton"),
                                    [this] { followSkeleton(); });
  NumberSlider* angle_ = new NumberSlider("curve-angle");
  NumberSlider* place_ = new NumberSlider("curve-place");
  int selected_ = -1;
};

}  // namespace

QWidget* makeReformationPanel(AppContext& app, QDockWidget& dock) {
  return new ReformationPanel(app, dock);
}

}  // namespace vxs::ui
