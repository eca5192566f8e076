// The distance map for empty-space skipping: each brick's Chebyshev distance to the nearest
// occupied brick. A run with CLASSIFY marks occupied bricks; then one run per axis propagates.

layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;

layout(binding = 0, r8ui) uniform writeonly uimage3D distances;
layout(binding = 0) uniform usampler3D source;

const uint kMaxDistance = 32u;

#ifdef CLASSIFY
layout(binding = 0, std430) readonly buffer Visible { vec2 visibleLevels[]; };
uniform int rangeCount;  // if negative, every brick with unequal grey levels is occupied

uint distanceOf(ivec3 brick) {
  vec2 range = vec2(texelFetch(source, brick, 0).rg);
  bool occupied = rangeCount < 0 && range.x != range.y;
  for (int i = 0; i < rangeCount; ++i)
    occupied = occupied || (range.y >= visibleLevels[i].x && range.x <= visibleLevels[i].y);
  return occupied ? 0u : kMaxDistance;
}
#else
uniform ivec3 axis;

uint distanceOf(ivec3 brick) {
  ivec3 last = imageSize(distances) - 1;
  uint least = texelFetch(source, brick, 0).r;
  for (int away = 1; away < int(least); ++away) {
    uint nearer = min(texelFetch(source, max(brick - away * axis, 0), 0).r,
                      texelFetch(source, min(brick + away * axis, last), 0).r);
    least = min(least, max(nearer, uint(away)));
  }
  return least;
}
#endif

void main() {
  ivec3 brick = ivec3(gl_GlobalInvocationID);
  if (all(lessThan(brick, imageSize(distances)))) imageStore(distances, brick, uvec4(distanceOf(brick)));
}

