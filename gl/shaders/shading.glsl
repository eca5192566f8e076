// Blinn-Phong shading, with an area light above the viewer's left shoulder and soft ambient light.
// Both are white, so that a label keeps its colour.

uniform vec3 toLamp;
uniform vec3 viewRight;
uniform vec3 viewUp;
uniform float gloss;

// The light that a surface reflects to the viewer, split into its direct and ambient parts.
struct Shade {
  vec3 fromLamp;
  vec3 fromAround;
};

Shade shade(vec3 colour, vec3 normal, vec3 toViewer) {
  const float kLamp = 0.62;
  const float kAround = 0.46;
  float facing = clamp(dot(normal, toViewer), 0, 1);  // a power of a negative number is undefined
  float lit = max(dot(normal, toLamp), 0);
  float mirrored = max(dot(normal, normalize(toLamp + toViewer)), 0);
  float highlight = gloss * lit * (0.55 * pow(mirrored, 70) + 0.12 * pow(mirrored, 10));
  float around = 0.2 + facing * (0.3 + 0.4 * facing) + 0.16 * dot(normal, viewUp);
  float sheen = 0.18 * gloss * pow(1 - facing, 5);
  return Shade(kLamp * (colour * lit + highlight), kAround * (colour * around + sheen));
}
