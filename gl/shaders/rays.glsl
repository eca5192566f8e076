// Ray generation, clipping against the crop box and the clip plane, and empty-space skipping.

// The camera: its focal point `target`, and three vectors that start there.
uniform bool perspective;
uniform vec3 target;
uniform vec3 toRightEdge;
uniform vec3 toTopEdge;
uniform vec3 toEye;
uniform vec2 subpixelOffset;
uniform float mmPerPixel;
uniform float stepLength;  // the length of a ray step, in voxels

uniform vec3 cropLow;
uniform vec3 cropHigh;
uniform vec4 clipPlane;  // points whose dot product with this plane is positive are clipped
uniform bool skipping;

// Positions on a ray are counted in steps from its origin, and samples lie at whole steps. So
// empty-space skipping omits samples but never moves them.
struct Ray {
  vec3 origin;
  vec3 stride;
  vec3 inverseStride;  // one over the stride
  float first;
  float last;  // the exit position, which is at most `first` if the ray misses
  vec3 face;   // the normal of the entry face, in voxel coordinates; zero if the ray starts inside
  bool cut;    // whether the entry face comes from clipping, and is not the volume's boundary
};

vec3 pointOn(Ray ray, float at) { return ray.origin + at * ray.stride; }

void clipRay(inout Ray ray, vec4 plane) {
  float rate = dot(plane.xyz, ray.stride);
  float height = dot(plane, vec4(ray.origin, 1));
  float crossing = -height / (abs(rate) < 1e-12 ? 1e-12 : rate);
  if (rate > -1e-12) {
    ray.last = min(ray.last, crossing);
  } else if (crossing > ray.first) {
    ray.first = crossing;
    ray.face = plane.xyz;
    ray.cut = true;
  }
}

Ray makeRay(vec3 origin, vec3 stride, float first, float last) {
  vec3 inverseStride = 1 / mix(stride, vec3(1e-12), lessThan(abs(stride), vec3(1e-12)));
  vec3 toLow = (cropLow - origin) * inverseStride;
  vec3 toHigh = (cropHigh - origin) * inverseStride;
  vec3 entries = min(toLow, toHigh);
  vec3 exits = max(toLow, toHigh);
  first = max(first, max(max(entries.x, entries.y), entries.z));
  last = min(last, min(min(exits.x, exits.y), exits.z));
  vec3 face = vec3(equal(entries, vec3(first)));
  vec3 cropped = mix(volumeSize - cropHigh, cropLow, greaterThan(inverseStride, vec3(0)));
  Ray ray = Ray(origin, stride, inverseStride, first, last, face, dot(face, cropped) > 0);
  clipRay(ray, clipPlane);
  // From 2^24 on, adding a step does not change a float, so marching along the ray would never end.
  if (!(max(abs(ray.first), abs(ray.last)) < 1.6e7)) ray.first = ray.last = 0;
  return ray;
}

// The camera ray through `pixel`, from the point `lens` of a thin lens. Lengths on the lens are in
// units of the picture's edges, and `focus` is the plane in focus, as a fraction of `toEye`. The
// ray's origin lies `jitter` steps behind the plane of `target`.
Ray rayThrough(ivec2 pixel, vec2 subpixel, vec2 lens, float focus, float jitter) {
  const float kUnbounded = 1e30;
  vec2 place = (vec2(regionOrigin + pixel) + subpixel) / vec2(pictureSize) * 2 - 1;
  vec3 onLens = lens.x * toRightEdge + lens.y * toTopEdge;
  vec3 offset = place.x * toRightEdge + place.y * toTopEdge;
  vec3 fromEye = (perspective ? offset - toEye : -toEye) - onLens / (1 - focus);
  vec3 stride = stepLength * normalize(fromEye);
  float atEye = perspective ? -length(fromEye) / stepLength - jitter : -kUnbounded;
  return makeRay(target + offset - onLens * focus / (1 - focus) + jitter * stride, stride, atEye, kUnbounded);
}

// The ray of a pinhole camera.
Ray rayThrough(ivec2 pixel, float jitter) { return rayThrough(pixel, subpixelOffset, vec2(0), 0, jitter); }

float depthInPixels(Ray ray, float at) { return at * length(ray.stride * spacing) / mmPerPixel; }

// The brick just past `at`, so that a ray exactly on a brick's face gets the brick that it enters.
ivec3 brickOn(Ray ray, float at, vec3 size) {
  return ivec3(clamp(pointOn(ray, at + 0.01), vec3(0), size - 1)) / BRICK;
}

// The first whole step past the cube of bricks that lie less than `distance` from `brick`.
float stepPastBricks(Ray ray, float at, ivec3 brick, int distance) {
  vec3 wall = BRICK * (vec3(brick) + mix(vec3(1 - distance), vec3(distance), greaterThan(ray.inverseStride, vec3(0))));
  vec3 exits = (wall - ray.origin) * ray.inverseStride;
  return floor(max(min(min(exits.x, exits.y), exits.z), at)) + 1;
}

// Advances `at` to the next occupied brick, and returns the position where that brick ends. A brick
// is empty only if the 1.5 voxels around it are too, so the step that leaves it is safe to skip.
float skipEmptySpace(usampler3D distances, vec3 size, Ray ray, inout float at, float end) {
  if (!skipping) return end;
  float past;
  int distance;
  do {
    ivec3 brick = brickOn(ray, at, size);
    distance = int(texelFetch(distances, brick, 0).r);
    past = min(stepPastBricks(ray, at, brick, max(distance, 1)), end);
    if (distance > 0) at = past;
  } while (distance > 0 && at < end);
  return past;
}


#if OVERLAYS > 0
uniform float overlayStepMm;
// Each overlay's distance map or, for a projection, its min-max grid.
layout(binding = 30) uniform usampler3D overlayBricks[OVERLAYS];

// The distance between the samples of overlays, in steps of `ray`.
float overlayStride(Ray ray) { return overlayStepMm / length(ray.stride * spacing); }

// The part of `ray` that lies in an overlay, in that overlay's voxels but with the same steps.
Ray rayInOverlay(int i, Ray ray) {
  vec3 origin = inOverlay(i, ray.origin);
  vec3 stride = mat3(overlays[i].fromScan) * ray.stride;
  vec3 inverseStride = 1 / mix(stride, vec3(1e-12), lessThan(abs(stride), vec3(1e-12)));
  vec3 toLow = -origin * inverseStride;
  vec3 toHigh = (overlays[i].size - origin) * inverseStride;
  vec3 entries = min(toLow, toHigh);
  vec3 exits = max(toLow, toHigh);
  return Ray(origin, stride, inverseStride, max(ray.first, max(max(entries.x, entries.y), entries.z)),
             min(ray.last, min(min(exits.x, exits.y), exits.z)), vec3(0), false);
}
#endif
