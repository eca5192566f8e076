// Secondary rays: those of shadows, of ambient occlusion and of a path's bounces.

// A ray that starts this many voxels off a surface is clear of the surface's own voxels.
const float kClearance = 1.3;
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

vec3 offSurface(vec3 point, vec3 normal, float voxels) {
  return point + voxels * length(normal * spacing) * normal / spacing;
}

// A ray with steps of one voxel. It is clipped at the plane of the eye, so that a camera inside the
// volume still has light.
Ray secondaryRay(vec3 start, vec3 direction, float reachMm, float jitter) {
  vec3 stride = normalize(direction / spacing);
  Ray ray = makeRay(start + jitter * stride, stride, -jitter, reachMm / length(stride * spacing));
  vec3 backwards = normalize(toEye * spacing * spacing);
  if (perspective) clipRay(ray, vec4(backwards, -dot(backwards, target + toEye)));
  return ray;
}

