#include "ui/views/slice_view.hpp"

#include <algorithm>
#include <chrono>

namespace vxs::ui {

SliceView::SliceView(Scene& scene, gl::Plane plane) : View(scene), plane_(plane) {
  setCursor(Qt::CrossCursor);
  connect(&scene, &Scene::cursorMoved, this, qOverload<>(&QWidget::update));
  nextFlicker_.setSingleShot(true);
  nextFlicker_.setTimerType(Qt::PreciseTimer);
  connect(&nextFlicker_, &QTimer::timeout, this, qOverload<>(&QWidget::update));
}

SliceView::~SliceView() { makeCurrent(); }

gl::SliceGeometry SliceView::sliceGeometry() const {
  return camera().geometry(scene().state().grid, scene().cursor(), pixelSize());
}

std::optional<glm::dvec2> SliceView::pixelOf(const glm::dvec3& point) const {
  return sliceGeometry().pixel(point);
}

int SliceView::sliceCount() const { return camera().sliceCount(scene().state().grid); }

int SliceView::slice() const { return camera().sliceAt(scene().state().grid, scene().cursor()); }

void SliceView::draw(const gl::ShownState& state, const gl::Appearance& appearance, Half /*half*/,
                     const gl::Target& target) {
  if (!renderer_) renderer_.emplace();
  canvas_.resize(target.size);
  // The phase comes from the clock, so that all slices change together.
  constexpr std::chrono::milliseconds kPhase(500);
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  gl::Appearance shown = appearance;
  for (auto& [name, look] : shown.images) {
    if (!look.visible || look.mode != gl::OverlayMode::Flicker) continue;
    look.visible = now / kPhase % 2 == 0;
    nextFlicker_.start(std::chrono::ceil<std::chrono::milliseconds>(kPhase - now % kPhase));
  }
  renderer_->draw(state, shown, sliceGeometry(), canvas_, pixelScale());
  canvas_.copyTo(target);
}

void SliceView::annotate(const gl::ShownState& state, const gl::Appearance& appearance,
                         gl::Annotations& annotations) const {
  const gl::SliceGeometry geometry = sliceGeometry();
  for (const gl::Plane other : {gl::Plane::Axial, gl::Plane::Coronal, gl::Plane::Sagittal}) {
    if (other != plane_)
      annotations.addCrosshair(geometry, scene().sliceCamera(other), scene().cursor());
  }
  annotations.addForSlice(state, appearance, geometry);
}

void SliceView::drag(glm::dvec2 position, glm::dvec2 movement, bool withControl) {
  if (!withControl) return scene().moveCursor(sliceGeometry().position(position));
  const glm::dvec2 to = position - sliceGeometry().pixel(scene().cursor());
  const glm::dvec2 from = to - movement;
  scene().turnSlicesAbout(plane_,
                          std::atan2(from.x * to.y - from.y * to.x, from.x * to.x + from.y * to.y));
}

void SliceView::pan(glm::dvec2 movement) {
  gl::SliceCamera moved = camera();
  moved.shift -= movement * sliceGeometry().mmPerPixel;
  scene().setSliceCamera(moved);
}

void SliceView::zoom(double factor) {
  constexpr double kMinZoom = 0.25;
  constexpr double kMaxZoom = 200;
  gl::SliceCamera zoomed = camera();
  zoomed.zoom = std::clamp(zoomed.zoom * factor, kMinZoom, kMaxZoom);
  scene().setSliceCamera(zoomed);
}

bool SliceView::scroll(int notches, bool withShift) {
  constexpr int kSlicesPerFastNotch = 10;
  scene().moveCursor(camera().stepped(scene().state().grid, scene().cursor(),
                                      withShift ? kSlicesPerFastNotch * notches : notches));
  return true;
}

std::vector<std::string> SliceView::paneImages() const {
  const gl::Appearance& appearance = scene().appearance();
  if (!appearance.sideBySide) return {};
  std::vector<std::string> names;
  if (appearance.showsScan) names.emplace_back(kScanName);
  for (const gl::Overlay& overlay : gl::overlaysOf(scene().state(), appearance))
    names.push_back(overlay.name);
  return names;
}

}  // namespace vxs::ui
