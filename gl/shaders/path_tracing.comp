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

uniform int maxBounces;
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

// Estimates the radiance that `vertex`, which lies at `point`, scatters towards `outgoing`.
vec3 scatteredRadiance(Scattering vertex, vec3 point, vec3 outgoing) {
  const float kUnbounded = 1e30;
  // A path leaves the scan's surfaces from this far out, so some of it scatters below the surface.
  const float kScanClearance = 0.5;
  vec3 radiance = vec3(0);
  vec3 throughput = vec3(1);
  bool alive = true;
  for (int bounce = 0; alive && bounce < maxBounces; ++bounce) {
    vec2 choices = next2D();
    bool isSolid = vertex.strength == kSolid;
    bool isSurface = isSolid || choices.x < surfaceShare * smoothstep(0.5, 2, vertex.strength);
    Bsdf bsdf = makeBsdf(isSurface, vertex.albedo, vertex.normal, outgoing, bounce);
    if (isSurface) point = offSurface(point, vertex.normal, isSolid ? kClearance : kScanClearance);
    vec2 luck = next2D();

    vec3 light;
    float pdf;
    vec3 incoming = sampleEnvironment(next2D(), light);
    vec3 direct = evaluateBsdf(bsdf, incoming, pdf) * light / max(environmentPdf(light), 1e-30);
    direct *= throughput * powerHeuristic(environmentPdf(light), pdf);
    if (luminance(direct) > 1e-4)
      radiance += direct * transmittanceAlong(secondaryRay(point, incoming, kUnbounded, luck.x), vertex.ignoresScan);

    incoming = sampleBsdf(bsdf, next2D(), choices.y);
    throughput *= evaluateBsdf(bsdf, incoming, pdf);
    throughput /= max(pdf, 1e-12);
    Ray flight = secondaryRay(point, incoming, kUnbounded, luck.x);
    outgoing = -incoming;
    alive = sampleFreeFlight(flight, outgoing, next2D(), vertex);
    if (!alive) {
      light = environmentRadiance(incoming);
      radiance += throughput * light * powerHeuristic(pdf, environmentPdf(light));
    }
    point = pointOn(flight, vertex.at);

    // Russian roulette ends faint paths without bias.
    float survival = min(2 * luminance(throughput), 1);
    alive = alive && luck.y < survival;
    throughput /= max(survival, 1e-12);
  }
  return radiance;
}

void main() {
  ivec2 pixel;
  if (!findPixel(pixel)) return;
  startSampler(regionOrigin + pixel, pass);
  vec2 subpixel = next2D();
  vec2 lens = next2D();
  vec2 along = next2D();
  random.step = along.x;
  random.choice = along.y;
  ray = rayThrough(pixel, subpixel, lensRadius * sqrt(lens.x) * vec2(cos(kTwoPi * lens.y), sin(kTwoPi * lens.y)), focus, random.step);
  traceCameraRay();
  vec3 radiance = emitted;
  if (scattered > 0) radiance += scattered * scatteredRadiance(chosen, pointOn(ray, chosen.at), toViewer);
  // One NaN would spoil the pixel for good.
  if (any(isnan(radiance)) || any(isinf(radiance))) radiance = vec3(0);
  if (sum.a >= kOpaque) {
    radiance /= sum.a;
    sum /= sum.a;
  }
  accumulateRadiance(pixel, radiance);
  accumulate(pixel, sum, vec4(0, depthOfCameraRay() * sum.a, normalSum));
}
