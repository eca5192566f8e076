// Positions are in millimetres from the mesh's centroid, which preserves float precision.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

uniform mat4 toView;
uniform mat4 toClip;

out vec3 viewNormal;

void main() {
  viewNormal = mat3(toView) * normal;
  gl_Position = toClip * toView * vec4(position, 1);
}

