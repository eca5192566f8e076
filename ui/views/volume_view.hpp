#pragma once

#include "ui/views/view.hpp"

#include "gl/draw/paced_raycaster.hpp"

namespace vxs::ui {

/// The 3D view. The left button turns the volume, and the wheel zooms.
class VolumeView : public View {
  Q_OBJECT

 public:
  explicit VolumeView(Scene& scene);
  ~VolumeView() override;

  void frameVolume() override;
  void lookFrom(gl::Side side);
  const gl::Camera& camera() const { return camera_; }
  /// Whether the last frame showed the scene as it is now, at full resolution.
  bool isSharp() const { return raycaster_ && raycaster_->isSharp(); }

 protected:
  gl::ViewAxes draw(const gl::Target& target, gl::Strokes& strokes) override;
  void drag(glm::dvec2 position, glm::dvec2 movement) override;
  void pan(glm::dvec2 movement) override;
  void zoom(double factor) override;

 private:
  void redraw();
  glm::dvec2 inCameraUnits(glm::dvec2 pixels) const;

  gl::Camera camera_;
  std::optional<gl::PacedRaycaster> raycaster_;
};

}  // namespace vxs::ui
