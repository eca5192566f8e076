// Runs one round of light_filter.glsl in OpenGL, for machines on which CUDA cannot. The last round
// writes the picture.

layout(local_size_x = 8, local_size_y = 8) in;

// These are the `FramePixel`s of `gl/core/frame_pixel.hpp`, and then the illumination of each.
layout(binding = 0, std430) readonly buffer Pixels { uvec4 pixels[]; };
layout(binding = 4, std430) buffer Scratch { vec4 scratch[]; };
layout(binding = 4, rgba16f) uniform writeonly image2D result;
uniform int filterRound;
uniform bool isLast;
uniform int passes;

struct Guide {
  vec3 albedo;
  float opacity;
  vec2 normal;
  float depth;
};

// The index of `pixel` in the first or the second of two consecutive pictures.
int indexOf(ivec2 pixel, int picture) {
  ivec2 size = imageSize(result);
  return (picture * size.y + pixel.y) * size.x + pixel.x;
}

Guide guideAt(ivec2 pixel) {
  uvec4 words = pixels[indexOf(pixel, 0)];
  vec4 colour = vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
  return Guide(colour.rgb, colour.a, unpackSnorm4x8(words.z).zw, uintBitsToFloat(words.w));
}

vec4 illuminationAt(ivec2 pixel) {
  return filterRound == 0 ? uintBitsToFloat(pixels[indexOf(pixel, 1)]) : scratch[indexOf(pixel, 1 - filterRound % 2)];
}

#define DEVICE
#include "light_filter.glsl"

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, imageSize(result)))) return;
  vec4 light = filtered(pixel, imageSize(result), filterRound, passes);
  scratch[indexOf(pixel, filterRound % 2)] = light;
  Guide guide = guideAt(pixel);
  if (isLast) imageStore(result, pixel, guide.opacity * vec4(light.rgb * guide.albedo, 1));
}
