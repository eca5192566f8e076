// A large lamp above the viewer's left shoulder, and soft light from all around. Both are white, so
// that a label keeps its colour.

uniform vec3 toLamp;
uniform vec3 viewRight;
uniform vec3 viewUp;
uniform float gloss;

// The light that a surface sends to the viewer, by where it came from.
struct Shade {
  vec3 fromLamp;
  vec3 fromAround;
};

Shade shade(vec3 colour, vec3 normal, vec3 toViewer) {
  const float kLamp = 0.66;
  const float kAround = 0.41;
  float facing = max(dot(normal, toViewer), 0);
  float lit = max(dot(normal, toLamp), 0);
  float mirrored = max(dot(normal, normalize(toLamp + toViewer)), 0);
  float highlight = gloss * lit * (0.4 * pow(mirrored, 70) + 0.08 * pow(mirrored, 10));
  float around = 0.36 + 0.48 * facing + 0.22 * dot(normal, viewUp);
  float sheen = 0.25 * gloss * pow(1 - facing, 4);
  return Shade(kLamp * (colour * lit + highlight), kAround * (colour * around + sheen));
}
