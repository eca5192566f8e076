#pragma once

#include "ui/views/view.hpp"

#include "gl/draw/slice_renderer.hpp"

namespace vxs::ui {

/// The slice through the scene's cursor. The left button moves the cursor, and with it the other
/// two slices; the wheel steps through this one.
class SliceView : public View {
  Q_OBJECT

 public:
  SliceView(Scene& scene, gl::Plane plane);
  ~SliceView() override;

  void frameVolume() override;
  /// Where the picture lies in the patient. Only while a scan is open.
  gl::SliceGeometry sliceGeometry() const;

  // Slices are counted from 0, one voxel apart along the view's normal.
  int sliceCount() const;
  int slice() const;
  void setSlice(int number) { scroll(number - slice()); }

 protected:
  gl::ViewAxes draw(const gl::Target& target, gl::Strokes& strokes) override;
  void drag(glm::dvec2 position, glm::dvec2 movement) override;
  void pan(glm::dvec2 movement) override;
  void zoom(double factor) override;
  bool scroll(int notches) override;

 private:
  gl::SliceCamera camera_;
  std::optional<gl::SliceRenderer> renderer_;
  gl::Canvas canvas_;
};

}  // namespace vxs::ui
