#include "ui/views/slice_view.hpp"

#include <algorithm>

namespace vxs::ui {

SliceView::SliceView(Scene& scene, gl::Plane plane) : View(scene), camera_{plane} {
  setCursor(Qt::CrossCursor);
  connect(&scene, &Scene::pictureChanged, this, qOverload<>(&QWidget::update));
  connect(&scene, &Scene::cursorMoved, this, qOverload<>(&QWidget::update));
}

SliceView::~SliceView() { makeCurrent(); }

void SliceView::frameVolume() {
  camera_ = {camera_.plane};
  update();
}

int SliceView::sliceCount() const { return camera_.sliceCount(scene().state().grid); }

int SliceView::slice() const { return camera_.sliceAt(scene().state().grid, scene().cursor()); }

gl::ViewAxes SliceView::draw(const gl::Target& target, gl::Strokes& strokes) {
  if (!renderer_) renderer_.emplace();
  canvas_.resize(target.size);
  renderer_->draw(scene().state(), scene().appearance(), sliceGeometry(), canvas_);
  canvas_.copyTo(target);
  gl::addCrosshair(strokes, camera_.plane, sliceGeometry(), scene().cursor(), pixelScale());
  return camera_.axes();
}

void SliceView::drag(glm::dvec2 position, glm::dvec2 /*movement*/) {
  scene().moveCursor(sliceGeometry().position(position));
}

void SliceView::pan(glm::dvec2 movement) {
  camera_.shift -= movement * sliceGeometry().mmPerPixel;
  update();
}

void SliceView::zoom(double factor) {
  constexpr double kLeastZoom = 0.25;
  constexpr double kMostZoom = 200;
  camera_.zoom = std::clamp(camera_.zoom * factor, kLeastZoom, kMostZoom);
  update();
}

bool SliceView::scroll(int notches) {
  scene().moveCursor(camera_.stepped(scene().state().grid, scene().cursor(), notches));
  return true;
}

gl::SliceGeometry SliceView::sliceGeometry() const {
  return camera_.geometry(scene().state().grid, scene().cursor(), pixelSize());
}

}  // namespace vxs::ui
