#include "ui/session/shared_context.hpp"

#include "gl/core/context.hpp"  // glad comes before Qt's OpenGL headers

#include <QOffscreenSurface>
#include <QOpenGLContext>

#include "volume/core/error.hpp"

namespace vxs::ui {

std::shared_ptr<QOffscreenSurface> SharedContext::makeSurface() {
  auto surface = std::make_shared<QOffscreenSurface>();
  surface->create();
  const SharedContext context(*surface);
  gl::loadFunctions(
      [](const char* name) { return QOpenGLContext::currentContext()->getProcAddress(name); });
  return surface;
}

SharedContext::SharedContext(QOffscreenSurface& surface)
    : context_(std::make_unique<QOpenGLContext>()) {
  context_->setShareContext(QOpenGLContext::globalShareContext());
  if (!context_->create() || !context_->makeCurrent(&surface)) {
    throw Error(
        "this display offers no OpenGL 4.5; install a GPU driver, or libgl1-mesa-dri to draw in "
        "software");
  }
}

SharedContext::~SharedContext() { context_->doneCurrent(); }

}  // namespace vxs::ui
