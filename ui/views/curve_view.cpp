#include "ui/views/curve_view.hpp"

#include "gl/pictures/figure_renderer.hpp"
#include "ui/viewmodel/measurements.hpp"

namespace vxs::ui {

CurveView::CurveView(Scene& scene, const Measurements& measurements, Kind kind)
    : View(scene), measurements_(measurements), kind_(kind) {
  setObjectName(kind == Kind::Straightened ? "view-curved" : "view-section");
  connect(&scene, &Scene::curveCameraChanged, this, qOverload<>(&QWidget::update));
  connect(&measurements, &Measurements::changed, this, qOverload<>(&QWidget::update));
}

CurveView::~CurveView() { makeCurrent(); }

std::optional<Curve> CurveView::curve() const {
  const Markup* markup = gl::followedCurve(measurements_.all(), camera());
  return markup != nullptr ? markup->curve(scene().state().sourceGrid) : std::nullopt;
}

void CurveView::moveTo(double place) {
  gl::CurveCamera moved = camera();
  moved.place = std::clamp(place, 0.0, 1.0);
  scene().setCurveCamera(moved);
  if (const auto line = curve())
    scene().moveCursor(line->at(moved.place * line->length()).position);
}

void CurveView::draw(const gl::ShownState& state, const gl::Appearance& appearance, Half /*half*/,
                     const gl::Target& target) {
  const std::optional<Curve> line = curve();
  if (!line) return;
  if (!renderer_) renderer_.emplace();
  canvas_.resize(target.size);
  if (kind_ == Kind::Straightened) {
    renderer_->draw(state, appearance, gl::StraightenedGeometry(*line, camera(), target.size),
                    canvas_, pixelScale());
  } else {
    renderer_->draw(state, appearance, camera().crossSection(*line, target.size), canvas_,
                    pixelScale());
  }
  canvas_.copyTo(target);
}

void CurveView::annotate(const gl::ShownState& state, const gl::Appearance& appearance,
                         gl::Annotations& annotations) const {
  const std::optional<Curve> line = curve();
  if (!line) return;
  const double length = gl::followedCurve(measurements_.all(), camera())->length(state.sourceGrid);
  if (kind_ == Kind::Straightened) {
    annotations.addForStraightened(state, appearance, {*line, camera(), pixelSize()},
                                   camera().place, length);
  } else {
    annotations.addForCrossSection(state, appearance, camera().crossSection(*line, pixelSize()),
                                   camera().place * length);
  }
}

void CurveView::drag(glm::dvec2 position, glm::dvec2 /*movement*/, bool /*withControl*/) {
  const std::optional<Curve> line = curve();
  if (!line) return;
  if (kind_ == Kind::CrossSection)
    return scene().moveCursor(camera().crossSection(*line, pixelSize()).position(position));
  moveTo(gl::StraightenedGeometry(*line, camera(), pixelSize()).distanceAt(position.x) /
         line->length());
}

void CurveView::zoom(double factor) {
  const std::optional<Curve> line = curve();
  if (!line) return;
  const Grid& grid = scene().state().grid;
  gl::CurveCamera zoomed = camera();
  zoomed.widthMm = std::clamp(zoomed.widthFor(*line) / factor, grid.finestSpacing(),
                              2 * largestOf(grid.extent()));
  scene().setCurveCamera(zoomed);
}

bool CurveView::scroll(int notches, bool withShift) {
  constexpr int kVoxelsPerFastNotch = 10;
  if (const auto line = curve())
    moveTo(camera().place + (withShift ? kVoxelsPerFastNotch : 1) * notches *
                                scene().state().grid.finestSpacing() / line->length());
  return true;
}

}  // namespace vxs::ui
