#include "ui/views/volume_view.hpp"

#include "ui/widgets/text.hpp"

namespace vxs::ui {

VolumeView::VolumeView(Scene& scene) : View(scene) {
  setObjectName("view-3d");
  nextFrame_.setSingleShot(true);
  connect(&nextFrame_, &QTimer::timeout, this, qOverload<>(&QWidget::update));
  connect(&scene, &Scene::volumePictureChanged, this, &VolumeView::restart);
}

VolumeView::~VolumeView() { makeCurrent(); }

void VolumeView::lookFrom(gl::Side side) {
  if (scene().isEmpty()) return;
  moveCamera([&](gl::Camera& moved) { moved.axes = gl::axesFrom(side); });
  scene().frameVisible();
}

std::optional<glm::dvec2> VolumeView::pixelOf(const glm::dvec3& point) const {
  return camera().pixelOf(point, pixelSize());
}

std::optional<glm::dvec3> VolumeView::pick(glm::dvec2 pixel) {
  if (scene().isEmpty() || !isValid()) return std::nullopt;
  makeCurrent();
  try {
    return raycasterOf(Half::After)
        .pick({scene().state(), scene().appearance(), camera()}, pixel, pixelSize());
  } catch (const Error& error) {
    Q_EMIT failed(toQt(error.what()));
    return std::nullopt;
  }
}

void VolumeView::draw(const gl::ShownState& state, const gl::Appearance& appearance, Half half,
                      const gl::Target& target) {
  if (half == Half::After && scene().awaitsFraming()) {
    const auto points = raycasterOf(half).visiblePoints(state, appearance);
    moveCamera([&](gl::Camera& moved) { moved.frame(points, target.size); });
  }
  if (half == Half::Before || !scene().mesh())
    return raycasterOf(half).draw({state, appearance, camera()}, target, scene().refines());
  if (!meshRenderer_) meshRenderer_.emplace();
  meshRenderer_->draw(*scene().mesh(), scene().state().labelStyles, appearance, camera(), target);
}

void VolumeView::annotate(const gl::ShownState& state, const gl::Appearance& appearance,
                          gl::Annotations& annotations) const {
  annotations.addForVolume(state, appearance, camera());
}

void VolumeView::drag(glm::dvec2 /*position*/, glm::dvec2 movement, bool /*withControl*/) {
  if (movement != glm::dvec2(0))
    moveCamera([&](gl::Camera& moved) { moved.orbit(inCameraUnits(movement)); });
}

void VolumeView::click(glm::dvec2 position) {
  if (const auto point = pick(position)) scene().moveCursor(*point);
}

void VolumeView::pan(glm::dvec2 movement) {
  moveCamera([&](gl::Camera& moved) { moved.pan(inCameraUnits(movement)); });
}

void VolumeView::zoom(double factor) {
  moveCamera([&](gl::Camera& moved) { moved.zoom(factor, scene().state().grid); });
}

bool VolumeView::scroll(int notches, bool withShift) {
  constexpr double kDistanceFractionPerNotch = 0.06;
  if (withShift)
    moveCamera([&](gl::Camera& moved) {
      moved.fly(kDistanceFractionPerNotch * notches / moved.tanHalfFov);
    });
  return withShift;
}

ValueRange& VolumeView::windowIn(gl::Appearance& appearance) const {
  return gl::isProjection(appearance.mode) ? appearance.projectionWindow : appearance.window;
}

void VolumeView::paintGL() {
  if (!scene().comparison()) raycasters_.erase(Half::Before);
  if (!scene().mesh()) meshRenderer_.reset();
  bool drawn = true;
  const auto onFailure = connect(this, &View::failed, this, [&] { drawn = false; });
  View::paintGL();
  disconnect(onFailure);
  // Refinement waits until the mouse rests, or shadows would flicker between mouse movements.
  constexpr int kRestMilliseconds = 60;
  const bool moving = std::exchange(changed_, false);
  if (drawn && !scene().isEmpty() && !isDone())
    nextFrame_.start(moving && isSharp() ? kRestMilliseconds : 0);
}

void VolumeView::restart() {
  for (auto& [half, raycaster] : raycasters_) raycaster.restart();
  changed_ = true;
  update();
}

void VolumeView::moveCamera(const std::function<void(gl::Camera&)>& move) {
  gl::Camera moved = camera();
  move(moved);
  scene().setCamera(moved);
}

glm::dvec2 VolumeView::inCameraUnits(glm::dvec2 pixels) const {
  return pixels / (std::min(pixelSize().x, pixelSize().y) / 2.0);
}

gl::ProgressiveRaycaster& VolumeView::raycasterOf(Half half) {
  return raycasters_.try_emplace(half, scene().frameFilter()).first->second;
}

bool VolumeView::everyHalf(bool (gl::ProgressiveRaycaster::*holds)() const) const {
  return !changed_ && std::ranges::all_of(raycasters_, [&](const auto& entry) {
    return (entry.first == Half::After && scene().mesh()) || (entry.second.*holds)();
  });
}

}  // namespace vxs::ui
