#pragma once

#include <memory>

class QOffscreenSurface;
class QOpenGLContext;

namespace vxs::ui {

/// An offscreen OpenGL context that shares its textures with the views. It stays current on the
/// thread that created it.
class SharedContext {
 public:
  /// Creates the offscreen surface, and loads the OpenGL functions. Call it on the GUI thread. It
  /// throws an `Error` if the display has no OpenGL 4.5.
  static std::shared_ptr<QOffscreenSurface> makeSurface();

  explicit SharedContext(QOffscreenSurface& surface);
  ~SharedContext();

 private:
  std::unique_ptr<QOpenGLContext> context_;
};

}  // namespace vxs::ui
