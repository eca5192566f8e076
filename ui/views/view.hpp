#pragma once

#include "gl/marks/annotations.hpp"  // glad comes before Qt's OpenGL headers

#include <QOpenGLWidget>

#include "gl/marks/clip_handles.hpp"
#include "ui/viewmodel/scene.hpp"

namespace vxs::ui {

/// The base of the 3D view and the slice views: painting, annotations, the before/after split and
/// mouse handling. The middle button pans, as does Shift with the left; the right button zooms, or
/// with Ctrl adjusts window/level.
class View : public QOpenGLWidget {
  Q_OBJECT

 public:
  explicit View(Scene& scene);
  ~View() override;

  /// The part of the widget that tools work in: all of it, or the pane that the pointer was last
  /// in.
  QRect pane() const { return paneAt(currentPane_); }
  /// Makes the pane under the pointer the current one, unless a drag is going on.
  void followPointer(const QMouseEvent& event);
  /// Makes a plain drag set the window and level.
  void setDragSetsWindow(bool on) { dragSetsWindow_ = on; }

  // Pictures use a pane's device pixels with y up, whereas widgets use logical pixels with y down.
  glm::ivec2 pixelSize() const;
  float pixelScale() const { return static_cast<float>(devicePixelRatioF()); }
  glm::dvec2 pixelAt(const QPointF& position) const;
  /// Projects a patient position to device pixels; a slice view projects it onto its plane. Call
  /// this only while a scan is open.
  virtual std::optional<glm::dvec2> pixelOf(const glm::dvec3& point) const = 0;

 Q_SIGNALS:
  void doubleClicked();
  void failed(const QString& message);

 protected:
  enum class Half { After, Before };

  // The hooks below are called only while a scan is open. Positions and movements are in device
  // pixels, with y up.

  virtual void draw(const gl::ShownState& state, const gl::Appearance& appearance, Half half,
                    const gl::Target& target) = 0;
  virtual void annotate(const gl::ShownState& state, const gl::Appearance& appearance,
                        gl::Annotations& annotations) const = 0;
  /// Called when the left button is pressed (with zero `movement`) and while it is dragged.
  virtual void drag(glm::dvec2 position, glm::dvec2 movement, bool withControl) = 0;
  /// Called when the left button is pressed and released without a drag.
  virtual void click(glm::dvec2 /*position*/) {}
  virtual void pan(glm::dvec2 movement) = 0;
  virtual void zoom(double factor) = 0;
  /// Returns false if the view has nothing to step through; the wheel then zooms.
  virtual bool scroll(int notches, bool withShift) = 0;
  /// The window/level in `appearance` that this view displays and adjusts.
  virtual ValueRange& windowIn(gl::Appearance& appearance) const { return appearance.window; }

  /// The images to show side by side; none to show them all in one picture.
  virtual std::vector<std::string> paneImages() const { return {}; }

  Scene& scene() const { return scene_; }

  void paintGL() override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  QRect paneAt(int index) const;
  void paintPane(const gl::Appearance& appearance, const std::string& caption,
                 const gl::Target& target);
  void drawBefore(const gl::ShownState& before, const gl::Appearance& appearance,
                  const gl::Target& target);
  gl::ClipHandles clipHandles() const;
  int dividerPixel() const;
  void dragWindow(glm::dvec2 movement);

  Scene& scene_;
  std::optional<gl::StrokeRenderer> strokeRenderer_;
  gl::Canvas beforeCanvas_;
  gl::Canvas paneCanvas_;
  int currentPane_ = 0;
  glm::dvec2 lastPosition_{0};
  std::optional<glm::dvec2> clickStart_;  ///< Where the button went down; empty once it drags.
  std::optional<int> heldHandle_;
  bool holdsDivider_ = false;
  bool dragSetsWindow_ = false;
  int wheelRemainder_ = 0;
};

}  // namespace vxs::ui
