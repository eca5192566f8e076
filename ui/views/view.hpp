#pragma once

#include "gl/draw/annotations.hpp"  // glad comes before Qt's OpenGL headers

#include <QOpenGLWidget>

#include "ui/model/scene.hpp"

namespace vxs::ui {

/// What the 3D view and the slice views share: the OpenGL frame, annotations, and the habits of the
/// mouse. The middle button pans, as does Shift with the left; the right button zooms.
class View : public QOpenGLWidget {
  Q_OBJECT

 public:
  explicit View(Scene& scene);
  ~View() override;

  /// Brings the whole volume back into view.
  virtual void frameVolume() = 0;

  // Pictures count in the display's own pixels, with y up; widgets in logical ones, with y down.
  glm::ivec2 pixelSize() const;
  float pixelScale() const { return static_cast<float>(devicePixelRatioF()); }
  glm::dvec2 pixelAt(const QPointF& position) const;

 Q_SIGNALS:
  void doubleClicked();
  void failed(const QString& message);

 protected:
  // These are called only while a scan is open. Positions and movements are in the display's own
  // pixels, with y up.

  /// Draws the scan, and adds its own marks to `strokes`. Returns the picture's directions.
  virtual gl::ViewAxes draw(const gl::Target& target, gl::Strokes& strokes) = 0;
  /// The left button went down, with no `movement`, or was dragged.
  virtual void drag(glm::dvec2 position, glm::dvec2 movement) = 0;
  virtual void pan(glm::dvec2 movement) = 0;
  virtual void zoom(double factor) = 0;
  /// Returns false if the view has nothing to step through; the wheel then zooms.
  virtual bool scroll(int /*notches*/) { return false; }

  Scene& scene() const { return scene_; }

  void paintGL() override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  Scene& scene_;
  std::optional<gl::StrokeRenderer> strokeRenderer_;
  glm::dvec2 lastPosition_{0};
  int wheelRemainder_ = 0;
};

}  // namespace vxs::ui
