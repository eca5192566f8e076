// Volume ray casting: composites the scan, its overlays and its labels front to back in one ray, with
// gradient shading.
//
// ISO draws the scan as an opaque iso-surface. LABELS adds label surfaces. SHADOWS picks one sample
// per ray, weighted by its contribution, and casts a shadow ray and an ambient occlusion ray from
// it. Over many passes, that converges to soft shadows and ambient occlusion.

#include "colour.glsl"
#include "volume.glsl"
#include "frame.glsl"
#include "rays.glsl"
#include "medium.glsl"
#include "label_surfaces.glsl"
#include "shading.glsl"
#include "shadow_rays.glsl"
#include "random.glsl"

uniform bool showsScan;
uniform bool labelsShowThrough;
uniform bool solidCut;
uniform vec3 isoColour;
uniform float faceExtinction;  // the extinction from which a cut face is opaque
uniform float noiseGradient;      // a gradient smaller than this is mostly noise

// Early ray termination: a ray stops at this accumulated opacity.
const float kOpaque = 0.995;
const float kVoxelsPerShadingSample = 1.6;
// Within this depth of the face where a ray enters, the face's normal replaces the gradient.
const float kVoxelsInFace = 1.5;
// The factor on the scan's opacity in front of a label that shows through the scan.
const float kOccluderOpacity = 0.22;
// The light that remains in full shadow, which approximates indirect illumination.
const float kIndirectLight = 0.07;

// The one sample of a ray whose shadow is applied to the whole ray.
struct ShadowSample {
  float at;
  vec3 normal;
  float directFraction;   // the direct light's fraction of the sample's light; negative for no shadow
  float eyeTransmittance;  // the transmittance to the eye; negative if the scan casts no shadow here
};

Ray ray;
vec3 toViewer;
Random random;
vec4 sum = vec4(0);
vec2 normalSum = vec2(0);
float strongest = 0;  // the largest opacity that any one sample has contributed
float strongestAt = 0;
ShadowSample shadowSample = ShadowSample(0, vec3(0), -1, 1);

// Converts a gradient in voxel units to a unit normal on the viewer's side, so that lighting is
// two-sided. A zero gradient gives a normal that faces the viewer.
vec3 normalOf(vec3 gradient, vec3 toViewer) {
  vec3 normal = dot(gradient, gradient) == 0 ? toViewer : normalize(normalize(gradient) / spacing);
  return dot(normal, toViewer) < 0 ? -normal : normal;
}

void add(vec3 light, float opacity, ShadowSample place) {
  float weight = opacity * (1 - sum.a);
  sum += weight * vec4(light, 1);
  normalSum += weight * vec2(dot(place.normal, viewRight), dot(place.normal, viewUp));
  if (weight > strongest) {
    strongest = weight;
    strongestAt = place.at;
  }
#ifdef SHADOWS
  // Reservoir sampling with one random number, rescaled after each choice so that it stays uniform.
  float chance = weight * luminance(light) / max(luminance(sum.rgb), 1e-12);
  if (random.choice < chance) {
    shadowSample = place;
    random.choice /= chance;
  } else {
    random.choice = (random.choice - chance) / max(1 - chance, 1e-12);
  }
#endif
}

#include "overlay_media.glsl"

// Composites a shaded surface, which the overlays tint as they are at `inner`.
void addSurface(vec3 colour, float opacity, float at, vec3 inner, vec3 normal, bool ignoresScan) {
  Shade light = shade(behindOverlays(colour, at, inner), normal, toViewer);
  vec3 total = light.direct + light.ambient;
  float directFraction = luminance(light.direct) / max(luminance(total), 1e-12);
  add(total, opacity, ShadowSample(at, normal, directFraction, ignoresScan ? -1 : 1 - sum.a));
}

vec3 justInside(float at) { return pointOn(ray, at + 1 / stepLength); }

bool isInFace(float at) { return (at - ray.first) * stepLength < kVoxelsInFace && ray.face != vec3(0); }

// Composites the part of the scan between the ray positions `from` and `end`.
void addScan(float from, float end) {
  Segment segment = emptySegment(from);
#ifdef ISO
  if (findVisibleSegment(segment, ray, end)) {
    float at = refinedCrossing(segment, ray);
    addOverlays(at);
    vec3 gradient = at == ray.first ? ray.face : gradientAt(pointOn(ray, at));
    addSurface(isoColour, 1, at, justInside(at), normalOf(gradient, toViewer), false);
  }
#else
  float mmPerStep = length(ray.stride * spacing) * scanOpacity;
  while (sum.a < kOpaque && findVisibleSegment(segment, ray, end)) {
    addOverlays(segment.from);
    do {
      // A few steps share one shading sample at their centre of opacity, as a gradient spans two
      // voxels anyway. The run ends at an extremum, as the middle of a thin sheet has no gradient.
      float rise = segment.after - segment.before;
      vec4 run = vec4(0);
      float centre = 0;
      float start = segment.from;
      do {
        vec4 medium = preintegrated(segment.before, segment.after);
        float weight = (1 - run.a) * (1 - exp(-medium.a * (segment.to - segment.from) * mmPerStep));
        run += weight * vec4(min(medium.rgb / max(medium.a, 1e-30), 1), 1);
        centre += weight * ((segment.from + segment.to) / 2 - start);
        advance(segment, ray, end);
      } while ((segment.to - start) * stepLength < kVoxelsPerShadingSample && isVisible(segment) &&
               rise * (segment.after - segment.before) >= 0);
      if (run.a > 0) {
        float at = start + centre / run.a;
        vec3 gradient = isInFace(at) ? ray.face : gradientAt(pointOn(ray, at));
        float confidence = min(length(gradient) / noiseGradient, 1);
        vec3 normal = normalize(mix(toViewer, normalOf(gradient, toViewer), confidence));
        addSurface(run.rgb / run.a, run.a, at, justInside(at), normal, false);
      }
    } while (sum.a < kOpaque && isVisible(segment));
  }
#endif
}

// Composites the cut face where the ray enters, coloured as in a slice view.
void addCutFace() {
  vec3 point = pointOn(ray, ray.first);
  float value = sampleAt(point);
#ifdef ISO
  float cover = value > visibleSamples.x ? 1 : 0;
#else
  float cover = min(preintegrated(value, value).a / faceExtinction, 1);
#endif
  vec3 colour = scanOpacity * colourOfValue(value);
  cover = solidCut ? 1 : (showsScan ? cover : 0);
#ifdef LABELS
  for (int layer = 0; layer < LAYERS; ++layer) {
    vec4 fill = colourOfLabel(smoothLabelAt(layer, point));
    colour = filled(colour, fill);
    cover = max(cover, fill.a);
  }
#endif
#if OVERLAYS > 0
  for (int i = 0; i < OVERLAYS; ++i) colour = blended(colour, i, overlayFraction(i, inOverlay(i, point)));
#endif
  add(toLinear(colour), cover, ShadowSample(ray.first, normalOf(ray.face, toViewer), -1, 1));
}

#ifdef LABELS
void addLabel(int layer, float at, uint label) {
  vec3 inner;
  vec3 gradient = labelSurfaceGradient(layer, pointOn(ray, at), label, inner);
  vec4 labelColour = colourOfLabel(label);
  addSurface(toLinear(labelColour.rgb), labelColour.a, at, inner,
             normalOf(at == ray.first ? ray.face : gradient, toViewer), labelsShowThrough);
}

// The next surface of a layer. `at` is infinite once the layer has no more.
struct LabelHit {
  float at;
  uint label;
  bool isStale;  // whether that surface has been drawn, so that the search must go on
};

// Returns the layer whose next surface is the nearest, the last of them on a tie; -1 if none is left.
int findNearestLabel(inout LabelHit hits[LAYERS]) {
  int nearest = -1;
  float nearestAt = 1e30;
  for (int layer = 0; layer < LAYERS; ++layer) {
    if (hits[layer].isStale && !findLabel(layer, ray, hits[layer].at, hits[layer].label, true)) hits[layer].at = 2e30;
    hits[layer].isStale = false;
    if (hits[layer].at > nearestAt) continue;
    nearest = layer;
    nearestAt = hits[layer].at;
  }
  return nearest;
}

void addScanAndLabels() {
  LabelHit hits[LAYERS];
  for (int layer = 0; layer < LAYERS; ++layer) {
    uint label = smoothLabelAt(layer, pointOn(ray, ray.first));
    bool startsInLabel = !ray.cut && ray.face != vec3(0) && colourOfLabel(label).a > 0;
    hits[layer] = LabelHit(ray.first, label, !startsInLabel);
  }
  bool occluderFaded = !labelsShowThrough || sum.a > 0;
  bool found = true;
  for (float scanned = ray.first; found && sum.a < kOpaque;) {
    int layer = findNearestLabel(hits);
    found = layer >= 0;
    layer = LAYERS == 1 ? 0 : max(layer, 0);
    uint label = hits[layer].label;
    hits[layer].isStale = true;
    float entry = found ? refinedEntry(layer, ray, hits[layer].at, label) : ray.last;
    addScan(showsScan ? scanned : entry, entry);
    scanned = max(scanned, entry);
    addOverlays(entry);
    if (found && !occluderFaded) {
      float kept = mix(1, kOccluderOpacity, colourOfLabel(label).a);
      sum *= kept;
      normalSum *= kept;
      strongest *= kept;
      occluderFaded = true;
    }
    if (found) addLabel(layer, entry, label);
  }
}
#endif

// The fraction of its light that the shadow sample keeps after shadows and ambient occlusion.
float shadowFactor() {
  float kept = 0;
  for (int source = 0; source < 2; ++source) {
    const float kLightRadius = 0.3;
    bool direct = source == 0;
    float share = direct ? shadowSample.directFraction : 1 - shadowSample.directFraction;
    vec3 direction = direct ? directionAround(lightDirection, kLightRadius, random.direct)
                          : directionAround(shadowSample.normal, 1, random.ambient);
    float reach = share <= 0 || shadowSample.directFraction < 0 ? 0 : (direct ? shadowRangeMm : occlusionRadiusMm);
    Ray toLight = rayToLight(pointOn(ray, shadowSample.at), shadowSample.normal, direction, reach, random.step);
    float transmittance = 1;
    // Dividing by the transmittance to the eye prevents self-shadowing, which would darken soft
    // surfaces and anything behind a translucent medium.
    if (showsScan && shadowSample.eyeTransmittance > 0)
      transmittance = min(scanTransmittance(toLight, 0.02 * shadowSample.eyeTransmittance) / shadowSample.eyeTransmittance, 1);
#ifdef LABELS
    transmittance *= labelTransmittance(toLight);
#endif
    kept += share * transmittance;
  }
  return shadowSample.directFraction < 0 ? 1 : mix(kept, 1, kIndirectLight);
}

void main() {
  ivec2 pixel;
  if (!findPixel(pixel)) return;
  random = randomFor(regionOrigin + pixel, pass);
  ray = rayThrough(pixel, random.step);
  toViewer = -normalize(ray.stride * spacing);
  float shadow = 1;
  if (ray.first < ray.last) {
    startOverlays();
    if (ray.cut) addCutFace();
#ifdef LABELS
    addScanAndLabels();
#else
    if (showsScan && sum.a < kOpaque) addScan(ray.first, ray.last);
#endif
    addOverlays(ray.last);
#ifdef SHADOWS
    if (sum.a > 0) shadow = shadowFactor();
#endif
  }
  if (sum.a >= kOpaque) sum /= sum.a;
  float depth = depthInPixels(ray, strongestAt + random.step);
  accumulate(pixel, sum, vec4(shadow * luminance(sum.rgb), depth * sum.a, normalSum));
}

