#pragma once

#include <functional>
#include <glm/vec2.hpp>
#include <memory>

namespace vxs::gl {

/// The hook for a pass that takes the noise out of a frame while its light converges. It belongs
/// to the context that was current when it was made, and must go before the objects it was given.
class FrameFilter {
 public:
  /// OpenGL names of objects that have `size` pixels, from the bottom row up.
  struct Objects {
    unsigned pixelBuffer = 0;  ///< Of `FramePixel`s, to read.
    unsigned texture = 0;      ///< `GL_RGBA16F`, for the premultiplied light after shadows.
    glm::ivec2 size{0};
  };

  /// No pixel's result depends on any further away.
  static constexpr int kReach = 16;

  FrameFilter() = default;
  FrameFilter(const FrameFilter&) = delete;
  FrameFilter& operator=(const FrameFilter&) = delete;
  virtual ~FrameFilter() = default;

  /// Fills the texture from a frame that is the mean of `passes`. It is ordered after earlier
  /// OpenGL work and before later work. Throws an `Error`.
  virtual void run(int passes) = 0;
};

/// Empty where there is no filter. It may be called from any thread, and throws an `Error`.
using FrameFilterFactory = std::function<std::unique_ptr<FrameFilter>(const FrameFilter::Objects&)>;

}  // namespace vxs::gl
