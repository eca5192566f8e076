#pragma once

#include "ui/views/view.hpp"

#include <QTimer>

#include "gl/draw/mesh_renderer.hpp"
#include "gl/raycast/progressive_raycaster.hpp"

namespace vxs::ui {

/// The 3D view. Dragging with the left button orbits the volume, and a click moves the slices to
/// the picked point. The wheel zooms, or with Shift moves the camera forwards.
class VolumeView : public View {
  Q_OBJECT

 public:
  explicit VolumeView(Scene& scene);
  ~VolumeView() override;

  void lookFrom(gl::Side side);
  const gl::Camera& camera() const { return scene().camera(); }
  std::optional<glm::dvec2> pixelOf(const glm::dvec3& point) const override;
  /// The point of the patient that is seen at `pixel`, if any.
  std::optional<glm::dvec3> pick(glm::dvec2 pixel);

  /// Whether the last frame showed the scene as it is now, at full resolution.
  bool isSharp() const { return everyHalf(&gl::ProgressiveRaycaster::isSharp); }
  /// Whether the last frame's lighting had converged, so that no more frames follow.
  bool isDone() const { return everyHalf(&gl::ProgressiveRaycaster::isDone); }

 protected:
  void draw(const gl::ShownState& state, const gl::Appearance& appearance, Half half,
            const gl::Target& target) override;
  void annotate(const gl::ShownState& state, const gl::Appearance& appearance,
                gl::Annotations& annotations) const override;
  void drag(glm::dvec2 position, glm::dvec2 movement, bool withControl) override;
  void click(glm::dvec2 position) override;
  void pan(glm::dvec2 movement) override;
  void zoom(double factor) override;
  bool scroll(int notches, bool withShift) override;
  ValueRange& windowIn(gl::Appearance& appearance) const override;
  void paintGL() override;

 private:
  void restart();
  void moveCamera(const std::function<void(gl::Camera&)>& move);
  glm::dvec2 inCameraUnits(glm::dvec2 pixels) const;
  gl::ProgressiveRaycaster& raycasterOf(Half half);
  bool everyHalf(bool (gl::ProgressiveRaycaster::*holds)() const) const;

  std::map<Half, gl::ProgressiveRaycaster> raycasters_;
  std::optional<gl::MeshRenderer> meshRenderer_;
  QTimer nextFrame_{this};
  bool changed_ = true;  ///< Whether the scene has changed since the last frame.
};

}  // namespace vxs::ui
