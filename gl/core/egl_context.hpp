#pragma once

namespace vxs::gl {

/// An OpenGL 4.5 context that needs no display. It is current on the thread that made it, for as
/// long as it lives. An NVIDIA GPU is preferred, then any other, then software.
class EglContext {
 public:
  /// Throws an `Error` that says what is missing.
  EglContext();
  /// Creates a context for another thread, which shares the textures of `other`.
  explicit EglContext(const EglContext* other);
  EglContext(const EglContext&) = delete;
  EglContext& operator=(const EglContext&) = delete;
  ~EglContext();

 private:
  bool start(void* display, void* shared);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace vxs::gl
