// Runs the path tracer's denoiser, whose source gl/shaders/light_filter.glsl is shared with OpenGL.

#include <cuda.h>  // GLM needs CUDA_VERSION
#include <cuda_fp16.h>

#include <glm/glm.hpp>

#include "cuda/interop/denoise.hpp"
#include "cuda/kernels/launch.cuh"
#include "gl/core/frame_filter.hpp"

namespace vxs::cuda {
namespace {

struct IlluminationFilter {
  using ivec2 = glm::ivec2;
  using vec2 = glm::vec2;
  using vec3 = glm::vec3;
  using vec4 = glm::vec4;

  struct Guide {
    vec3 albedo;
    float opacity;
    vec2 normal;
    float depth;
  };

  const gl::FramePixel* frame;
  const gl::Illumination* in;
  int width;

  __device__ Guide guideAt(ivec2 pixel) const {
    const gl::FramePixel own = frame[pixel.y * width + pixel.x];
    const auto widened = [](std::uint16_t bits) { return __half2float(__ushort_as_half(bits)); };
    return {{widened(own.red), widened(own.green), widened(own.blue)},
            widened(own.opacity),
            vec2(own.normalRight, own.normalUp) * (1 / 127.F),
            own.depth};
  }

  __device__ vec4 illuminationAt(ivec2 pixel) const {
    const gl::Illumination own = in[pixel.y * width + pixel.x];
    return {own.red, own.green, own.blue, own.meanSquare};
  }

#define DEVICE __device__
#include "gl/shaders/light_filter.glsl"
#undef DEVICE
};

/// Writes a round's illumination to `out` or, in the last round, the picture to `result`.
__global__ void filterIllumination(IlluminationFilter filter, Int3 size, int round, int passes,
                                   gl::Illumination* out, HalfColour* result) {
  const Int3 at = threadItem();
  if (!isInside(at, size)) return;
  const glm::vec4 light = filter.filtered({at.x, at.y}, {size.x, size.y}, round, passes);
  if (round + 1 < gl::FrameFilter::kIlluminationRounds) {
    out[linearIndex(at, size)] = {light.x, light.y, light.z, light.w};
    return;
  }
  const IlluminationFilter::Guide guide = filter.guideAt({at.x, at.y});
  const glm::vec3 colour = glm::vec3(light) * guide.albedo * guide.opacity;
  const auto narrowed = [](float value) { return __half_as_ushort(__float2half(value)); };
  result[linearIndex(at, size)] = {narrowed(colour.x), narrowed(colour.y), narrowed(colour.z),
                                   narrowed(guide.opacity)};
}

}  // namespace

void denoiseIllumination(const gl::FramePixel* frame, Int3 size, int passes,
                         gl::Illumination* scratch, HalfColour* result, const Stream& stream) {
  const auto* in = reinterpret_cast<const gl::Illumination*>(frame + voxelCount(size));
  for (int round = 0; round < gl::FrameFilter::kIlluminationRounds; ++round) {
    gl::Illumination* out = scratch + round % 2 * voxelCount(size);
    launch("illumination filter", filterIllumination, covering(size, {16, 16, 1}), stream,
           IlluminationFilter{frame, in, size.x}, size, round, passes, out, result);
    in = out;
  }
}

}  // namespace vxs::cuda
