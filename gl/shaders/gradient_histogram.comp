// Counts voxels by their value and the square root of their gradient magnitude.

#include "volume.glsl"

layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;

layout(binding = 0, std430) buffer Counts { uint counts[]; };
uniform ivec2 bins;
uniform int voxelStride;
uniform float mostGradient;  // in samples per millimetre

void main() {
  vec3 point = vec3(gl_GlobalInvocationID) * voxelStride + 0.5;
  if (!isInside(point)) return;
  float magnitude = length(gradientAt(point) / (2 * spacing));
  vec2 place = vec2(sampleAt(point) * windowMapping.x + windowMapping.y, sqrt(magnitude / mostGradient));
  if (place.x < 0 || place.x > 1 || place.y > 1) return;
  ivec2 bin = min(ivec2(place * vec2(bins)), bins - 1);
  atomicAdd(counts[bin.y * bins.x + bin.x], 1u);
}
