// Positions are continuous voxel indices.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uint label;

layout(binding = 1, std430) readonly buffer LabelPalette { uint labelColours[]; };

uniform mat4 toView;
uniform mat4 normalToView;
uniform mat4 toClip;

centroid out vec3 viewNormal;
flat out vec3 colour;

void main() {
  viewNormal = normalize(mat3(normalToView) * normal + vec3(0, 0, 1e-12));
  colour = unpackUnorm4x8(labelColours[label]).rgb;
  gl_Position = toClip * (toView * vec4(position, 1));
}
