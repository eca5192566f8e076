#pragma once

#include "ui/views/view.hpp"

#include <QTimer>

#include "gl/draw/slice_renderer.hpp"

namespace vxs::ui {

/// A multiplanar reformation view of the slice through the scene's cursor. The left button moves
/// the cursor, or with Ctrl rotates the other two slices about it. The wheel steps through slices.
class SliceView : public View {
  Q_OBJECT

 public:
  SliceView(Scene& scene, gl::Plane plane);
  ~SliceView() override;

  /// Where the picture lies in the patient. Call this only while a scan is open.
  gl::SliceGeometry sliceGeometry() const;
  std::optional<glm::dvec2> pixelOf(const glm::dvec3& point) const override;

  // Slices are counted from 0, one voxel apart along the view's normal.
  int sliceCount() const;
  int slice() const;
  void setSlice(int number) { scroll(number - slice(), false); }

 protected:
  void draw(const gl::ShownState& state, const gl::Appearance& appearance, Half half,
            const gl::Target& target) override;
  void annotate(const gl::ShownState& state, const gl::Appearance& appearance,
                gl::Annotations& annotations) const override;
  void drag(glm::dvec2 position, glm::dvec2 movement, bool withControl) override;
  void pan(glm::dvec2 movement) override;
  void zoom(double factor) override;
  bool scroll(int notches, bool withShift) override;
  std::vector<std::string> paneImages() const override;

 private:
  const gl::SliceCamera& camera() const { return scene().sliceCamera(plane_); }

  gl::Plane plane_;
  std::optional<gl::SliceRenderer> renderer_;
  gl::Canvas canvas_;
  QTimer nextFlicker_;
};

}  // namespace vxs::ui
