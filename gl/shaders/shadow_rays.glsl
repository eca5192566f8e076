// Secondary rays for soft shadows and ambient occlusion.

uniform float shadowRangeMm;
uniform float occlusionRadiusMm;

const float kTwoPi = 6.2831853;

// Samples a unit vector around `axis`, by projecting a disc of `radius` onto the hemisphere. A
// radius of 1 gives cosine-weighted hemisphere sampling.
vec3 directionAround(vec3 axis, float radius, vec2 random) {
  // This tangent basis has no seam that faces the viewer, so the noise stays evenly spread.
  vec3 across = normalize(cross(axis, viewUp) + 1e-4 * viewRight);
  float away = radius * sqrt(random.x);
  float angle = kTwoPi * random.y;
  return axis * sqrt(max(1 - away * away, 0)) + away * (cos(angle) * across + sin(angle) * cross(axis, across));
}

// A shadow ray. It starts outside the surface's own voxels, and is clipped at the plane of the eye
// so that a camera inside the volume still has light.
Ray rayToLight(vec3 point, vec3 normal, vec3 direction, float reachMm, float jitter) {
  const float kClearance = 1.3;
  vec3 stride = normalize(direction / spacing);
  vec3 start = point + kClearance * length(normal * spacing) * normal / spacing;
  Ray ray = makeRay(start + jitter * stride, stride, -jitter, reachMm / length(stride * spacing));
  vec3 backwards = normalize(toEye * spacing * spacing);
  if (perspective) clipRay(ray, vec4(backwards, -dot(backwards, target + toEye)));
  return ray;
}

