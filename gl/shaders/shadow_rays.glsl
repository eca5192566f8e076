// Rays from a surface towards its light.

uniform float shadowReachMm;
uniform float occlusionReachMm;

const float kTurn = 6.2831853;

// A unit vector near `axis`, from a disc of `radius` across it. A radius of 1 gives a hemisphere
// weighted by the cosine.
vec3 directionAround(vec3 axis, float radius, vec2 random) {
  // No seam of this frame faces the viewer, so neighbouring pixels keep their even spread.
  vec3 across = normalize(cross(axis, viewUp) + 1e-4 * viewRight);
  float away = radius * sqrt(random.x);
  float angle = kTurn * random.y;
  return axis * sqrt(max(1 - away * away, 0)) + away * (cos(angle) * across + sin(angle) * cross(axis, across));
}

// It starts clear of the surface's own voxels, and ends behind the eye, so that a camera inside
// the volume still has light.
Ray rayToLight(vec3 point, vec3 normal, vec3 direction, float reachMm, float jitter) {
  const float kClearance = 1.3;
  vec3 stride = normalize(direction / spacing);
  vec3 start = point + kClearance * length(normal * spacing) * normal / spacing;
  Ray ray = makeRay(start + jitter * stride, stride, -jitter, reachMm / length(stride * spacing));
  vec3 backwards = normalize(toEye * spacing * spacing);
  if (perspective) clipRay(ray, vec4(backwards, -dot(backwards, target + toEye)));
  return ray;
}

