// The minimum and maximum grey level in each cell of 4x4x4 voxels. Cells start 2 voxels before the
// volume, so that a whole number of cells covers a brick and its halo of 2 voxels.

layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;

layout(binding = 0, rg16ui) uniform writeonly uimage3D cells;
uniform ivec3 firstCell;
uniform vec2 levelMapping;  // the scale and offset from a texel to a grey level


#ifdef LABELS
layout(binding = 0) uniform usampler3D volume;
#else
layout(binding = 0) uniform sampler3D volume;
#endif

void main() {
  ivec3 cell = firstCell + ivec3(gl_GlobalInvocationID);
  if (any(greaterThanEqual(cell, imageSize(cells)))) return;
  ivec3 last = textureSize(volume, 0) - 1;
  vec2 range = vec2(65535, 0);
  for (int row = 0; row < 16; ++row) {
    for (int x = 0; x < 4; ++x) {
      float value = float(texelFetch(volume, clamp(4 * cell - 2 + ivec3(x, row & 3, row >> 2), ivec3(0), last), 0).r);
      value = value * levelMapping.x + levelMapping.y;
      value = value > 0 ? min(value, 65535) : 0;  // NaN becomes 0
      range = vec2(min(range.x, value), max(range.y, value));
    }
  }
  // The range is rounded outwards for floats, but the slack keeps whole grey levels as they are.
  range = vec2(floor(range.x + 0.01), ceil(range.y - 0.01));
  imageStore(cells, cell, uvec4(range, 0, 0));
}

