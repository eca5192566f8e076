// Volumetric path tracing, with multiple scattering and next-event estimation of the environment.
//
// The camera ray is the raycaster's, so opacity, albedo, normal and depth have little noise, and can
// guide the denoiser. A path goes on from one of the ray's samples, picked by its weight. Free-flight
// distances are sampled by marching through the same pre-integrated medium.

#include "view_axes.glsl"
#include "camera_ray.glsl"
#include "secondary_rays.glsl"
#include "sobol.glsl"
#include "environment.glsl"
#include "scattering.glsl"
#include "path_queue.glsl"

uniform int maxBounces;
uniform ivec2 stageBounces;  // the first bounce of this dispatch, and one past its last
uniform float surfaceShare;  // the chance that a collision with a strong gradient is a surface
uniform vec2 lensRadius;
uniform float focus;

Scattering chosen;
float scattered = 0;     // the weight of all the samples that scatter
vec3 emitted = vec3(0);

void scatter(Scattering place, float opacity) {
  float weight = composite(place.albedo, opacity, place.at, normalize(mix(toViewer, place.normal, min(place.strength, 1))));
  scattered += weight;
  if (choose(weight / max(scattered, 1e-30))) chosen = place;
}

void addCut(Scattering place, float opacity) { scatter(place, opacity); }
void emit(vec3 light, float opacity, float at) { emitted += light * composite(light, opacity, at, toViewer); }

void fadeOccluder(float kept) {
  scattered *= kept;
  emitted *= kept;
}

// Marches up to `end`, and returns whether the optical depth reached `opticalDepth` on the way.
bool findCollision(Ray ray, float end, float opticalDepth, inout Scattering collision) {
  float mmPerStep = length(ray.stride * spacing) * scanOpacity;
  Segment segment = emptySegment(ray.first);
  bool found = false;
  while (!found && findVisibleSegment(segment, ray, end)) {
    do {
      vec4 medium = mediumOf(segment, ray);
      float across = medium.a * (segment.to - segment.from) * mmPerStep;
      found = across > opticalDepth;
      if (found) {
        collision.at = mix(segment.from, segment.to, opticalDepth / across);
        collision.albedo = albedoOf(medium);
      }
      opticalDepth -= across;
      advance(segment, ray, end);
    } while (!found && isVisible(segment));
  }
  return found;
}

// Samples the next vertex of a path along `ray`. Returns false if the path escapes.
bool sampleFreeFlight(Ray ray, vec3 outgoing, vec2 random, inout Scattering vertex) {
  float end = ray.last;
  uint hit = 0u;
#ifdef LABELS
  int hitLayer = 0;
  for (int layer = 0; layer < LAYERS; ++layer) {
    float at = ray.first;
    uint label = labelAt(layer, pointOn(ray, at));
    bool stopped = false;
    while (!stopped && findLabel(layer, ray, at, label, false) && at <= end) {
      float opacity = surfaceOfLabel(label).a;
      stopped = random.y < opacity;
      random.y = stopped ? random.y / opacity : (random.y - opacity) / max(1 - opacity, 1e-6);
    }
    if (!stopped) continue;
    end = at;
    hit = label;
    hitLayer = layer;
  }
#endif
  vec3 gradient = vec3(0);
  if (showsScan && !vertex.ignoresScan && findCollision(ray, end, -log(1 - random.x), vertex)) {
    gradient = mediumGradientAt(pointOn(ray, vertex.at));
    vertex.strength = strengthOf(gradient);
  } else if (hit == 0u) {
    return false;
  } else {
#ifdef LABELS
    vec3 inner;
    vertex.at = max(end - 0.5, ray.first);
    vertex.albedo = toLinear(surfaceOfLabel(hit).rgb);
    vertex.strength = kSolid;
    gradient = labelMaskGradient(hitLayer, pointOn(ray, vertex.at), hit, 4, inner);
#endif
  }
  vertex.normal = normalOf(gradient, outgoing);
  return true;
}

float transmittanceAlong(Ray ray, bool ignoresScan) {
  float transmittance = showsScan && !ignoresScan ? scanTransmittance(ray, 0.002) : 1;
#ifdef LABELS
  if (transmittance > 0) transmittance *= labelTransmittance(ray);
#endif
  return transmittance;
}

// Veach's power heuristic for multiple importance sampling.
float powerHeuristic(float pdf, float other) { return pdf * pdf / max(pdf * pdf + other * other, 1e-30); }

// Scatters at the path's vertex, and moves on to the next. Returns whether the path lives on.
bool extend(inout Path path, int bounce) {
  const float kUnbounded = 1e30;
  // A path leaves the scan's surfaces from this far out, so some of it scatters below the surface.
  const float kScanClearance = 0.7;
  vec2 choices = next2D();
  bool isSolid = path.vertex.strength == kSolid;
  bool isSurface = isSolid || choices.x < surfaceShare * smoothstep(0.5, 2.0, path.vertex.strength);
  Bsdf bsdf = makeBsdf(isSurface, path.vertex.albedo, path.vertex.normal, path.outgoing, bounce);
  if (isSurface) path.point = offSurface(path.point, bsdf.normal, isSolid ? kClearance : kScanClearance);
  vec2 luck = next2D();

  vec3 light;
  float pdf;
  vec3 incoming = sampleEnvironment(next2D(), light);
  vec3 direct = evaluateBsdf(bsdf, incoming, pdf) * light / max(environmentPdf(light), 1e-30);
  direct *= path.throughput * powerHeuristic(environmentPdf(light), pdf);
  if (luminance(direct) > 1e-4)
    path.radiance += direct * transmittanceAlong(secondaryRay(path.point, incoming, kUnbounded, luck.x), path.vertex.ignoresScan);

  incoming = sampleBsdf(bsdf, next2D(), choices.y);
  path.throughput *= evaluateBsdf(bsdf, incoming, pdf);
  path.throughput /= max(pdf, 1e-12);
  // Russian roulette ends faint paths without bias.
  float survival = min((bounce == 0 ? 8.0 : 1.25) * luminance(path.throughput), 1.0);
  if (luck.y >= survival) return false;
  path.throughput /= survival;

  Ray flight = secondaryRay(path.point, incoming, kUnbounded, luck.x);
  path.outgoing = -incoming;
  bool collides = sampleFreeFlight(flight, path.outgoing, next2D(), path.vertex);
  path.point = pointOn(flight, path.vertex.at);
  if (!collides) {
    light = environmentRadiance(incoming);
    path.radiance += path.throughput * light * powerHeuristic(pdf, environmentPdf(light));
  }
  return collides;
}

// Casts the camera ray, accumulates what it found, and returns the path that goes on from it.
Path startPath(ivec2 pixel) {
  startSampler(regionOrigin + pixel, pass);
  vec2 subpixel = next2D();
  vec2 lens = next2D();
  vec2 along = next2D();
  random.step = along.x;
  random.choice = along.y;
  ray = rayThrough(pixel, subpixel, lensRadius * sqrt(lens.x) * vec2(cos(kTwoPi * lens.y), sin(kTwoPi * lens.y)), focus, random.step);
  if (startCameraRay()) traceCameraRay();
  float completion = sum.a >= kOpaque ? 1 / sum.a : 1.0;
  sum *= completion;
  accumulate(pixel, sum, vec4(0, depthOfCameraRay() * sum.a, normalSum));
  return Path(chosen, pointOn(ray, chosen.at), toViewer, vec3(completion * scattered), completion * emitted);
}

void main() {
  ivec2 pixel;
  Path path;
  if (stage > 0) {
    if (!dequeue(pixel, path)) return;
  } else {
    if (!findPixel(pixel)) return;
    path = startPath(pixel);
  }
  bool alive = path.throughput != vec3(0);
  for (int bounce = stageBounces.x; alive && bounce < stageBounces.y; ++bounce) alive = extend(path, bounce);
  if (alive && stageBounces.y < maxBounces) {
    enqueue(pixel, path);
  } else {
    // One NaN would spoil the pixel for good.
    accumulateRadiance(pixel, any(isnan(path.radiance)) || any(isinf(path.radiance)) ? vec3(0) : path.radiance);
  }
}
