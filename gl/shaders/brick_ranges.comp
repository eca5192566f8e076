// Builds the min-max grid: the range of grey levels in each brick and its halo of 2 voxels.

layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;

layout(binding = 0, rg16ui) uniform writeonly uimage3D bricks;
layout(binding = 0) uniform usampler3D cells;

void main() {
  const int kSide = BRICK / 4 + 1;
  ivec3 brick = ivec3(gl_GlobalInvocationID);
  if (any(greaterThanEqual(brick, imageSize(bricks)))) return;
  uvec2 range = uvec2(65535, 0);
  for (int i = 0; i < kSide * kSide * kSide; ++i) {
    uvec2 cell = texelFetch(cells, brick * (kSide - 1) + ivec3(i, i / kSide, i / kSide / kSide) % kSide, 0).rg;
    range = uvec2(min(range.x, cell.x), max(range.y, cell.y));
  }
  imageStore(bricks, brick, uvec4(range, 0, 0));
}

