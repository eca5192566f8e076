// Blinn-Phong shading, with an area light above the viewer's left shoulder and soft ambient light.
// Both are white, so that a label keeps its colour.

#include "view_axes.glsl"

uniform vec3 lightDirection;
uniform float gloss;

// The light that a surface reflects to the viewer, split into its direct and ambient parts.
struct Shade {
  vec3 direct;
  vec3 ambient;
};

Shade shade(vec3 colour, vec3 normal, vec3 toViewer) {
  const float kDirect = 0.62;
  const float kAmbient = 0.46;
  float facing = clamp(dot(normal, toViewer), 0, 1);  // a power of a negative number is undefined
  float diffuse = max(dot(normal, lightDirection), 0);
  float specular = max(dot(normal, normalize(lightDirection + toViewer)), 0);
  float highlight = gloss * diffuse * (0.55 * pow(specular, 70) + 0.12 * pow(specular, 10));
  float ambient = 0.2 + facing * (0.3 + 0.4 * facing) + 0.16 * dot(normal, viewUp);
  float sheen = 0.18 * gloss * pow(1 - facing, 5);
  return Shade(kDirect * (colour * diffuse + highlight), kAmbient * (colour * ambient + sheen));
}
