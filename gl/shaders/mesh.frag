// Shades a mesh with the volume's lighting model, without shadows.

#include "colour.glsl"
#include "shading.glsl"

centroid in vec3 viewNormal;
flat in vec3 colour;
out vec4 result;

void main() {
  Shade light = shade(toLinear(colour), normalize(gl_FrontFacing ? viewNormal : -viewNormal), vec3(0, 0, 1));
  result = vec4(toSrgb(light.direct + light.ambient), 1);
}
