#pragma once

#include <functional>
#include <glm/vec2.hpp>
#include <memory>

namespace vxs::gl {

/// The interface of a denoiser for frames whose lighting has not converged. Use it in the OpenGL
/// context in which it was created, and destroy it before the `Objects` that it was given.
class FrameFilter {
 public:
  /// The OpenGL names of the filter's input and output: `size` pixels each, bottom row first.
  struct Objects {
    /// The input: an array of `FramePixel`, and then an array of `Illumination`.
    unsigned pixelBuffer = 0;
    unsigned texture = 0;  ///< The output: shadowed, premultiplied colour as `GL_RGBA16F`.
    glm::ivec2 size{0};
  };

  /// What is noisy in a frame: the raycaster's shadows, or the path tracer's illumination.
  enum class Noise { Shadows, Illumination };

  /// The filter's radius in pixels: no output pixel depends on an input that is further away.
  static constexpr int kRadius = 32;
  /// The number of rounds of `light_filter.glsl`.
  static constexpr int kIlluminationRounds = 5;

  FrameFilter() = default;
  FrameFilter(const FrameFilter&) = delete;
  FrameFilter& operator=(const FrameFilter&) = delete;
  virtual ~FrameFilter() = default;

  /// Denoises a frame of `passes` accumulated passes into the texture. The work is ordered after
  /// earlier OpenGL commands and before later ones. Throws an `Error` on failure.
  virtual void run(Noise noise, int passes) = 0;
};

/// Creates a filter on any thread, or throws an `Error`. Empty if no denoiser is available.
using FrameFilterFactory = std::function<std::unique_ptr<FrameFilter>(const FrameFilter::Objects&)>;

}  // namespace vxs::gl
