// The camera ray that the shaded integrators share. It composites the scan, its overlays, its labels
// and any cut face front to back, and passes each sample to the integrator's functions below.
//
// ISO draws the scan as an opaque iso-surface. LABELS adds label surfaces.

#include "colour.glsl"
#include "volume.glsl"
#include "frame.glsl"
#include "rays.glsl"
#include "label_surfaces.glsl"
#include "medium.glsl"
#include "random.glsl"

uniform bool showsScan;
uniform bool labelsShowThrough;
uniform bool solidCut;
uniform vec3 isoColour;
uniform float faceExtinction;  // the extinction from which a cut face is opaque

// Early ray termination: a ray stops at this accumulated opacity.
const float kOpaque = 0.995;
const float kVoxelsPerShadingSample = 1.6;
// Within this depth of the face where a ray enters, the face's normal replaces the gradient.
const float kVoxelsInFace = 1.5;
// The factor on the scan's opacity in front of a label that shows through the scan.
const float kOccluderOpacity = 0.22;
// The strength of a label's surface and of a cut face.
const float kSolid = 1e9;

// A place on the camera ray where light is scattered towards the viewer.
struct Scattering {
  float at;
  vec3 albedo;
  vec3 normal;
  float strength;    // the gradient's magnitude, as a multiple of `noiseGradient`
  bool ignoresScan;  // whether it shows through the scan, which then casts no shadow on it
};

// An integrator defines these. The first three must call `composite`.
void scatter(Scattering place, float opacity);
void addCut(Scattering place, float opacity);
void emit(vec3 light, float opacity, float at);
void fadeOccluder(float kept);  // all that was composited so far has been scaled by `kept`

Ray ray;
vec3 toViewer;
Random random;
vec4 sum = vec4(0);
vec2 normalSum = vec2(0);
float strongest = 0;  // the largest opacity that any one sample has contributed
float strongestAt = 0;
float labelWeight = 0;  // the part of `sum.a` that comes from labels with their own functions

// Converts a gradient in voxel units to a unit normal on the viewer's side, so that lighting is
// two-sided. A zero gradient gives a normal that faces the viewer.
vec3 normalOf(vec3 gradient, vec3 toViewer) {
  vec3 normal = dot(gradient, gradient) == 0 ? toViewer : normalize(normalize(gradient) / spacing);
  return dot(normal, toViewer) < 0 ? -normal : normal;
}

float strengthOf(vec3 gradient) { return min(length(gradient) / noiseGradient, kSolid / 2); }

// Front-to-back compositing with the over operator. Returns the sample's weight in the pixel.
float composite(vec3 colour, float opacity, float at, vec3 normal) {
  float weight = opacity * (1 - sum.a);
  sum += weight * vec4(colour, 1);
  normalSum += weight * vec2(dot(normal, viewRight), dot(normal, viewUp));
  if (weight > strongest) {
    strongest = weight;
    strongestAt = at;
  }
  return weight;
}

// Reservoir sampling with one random number, rescaled after each choice so that it stays uniform.
bool choose(float chance) {
  bool chosen = random.choice < chance;
  random.choice = (random.choice - (chosen ? 0.0 : chance)) / (chosen ? chance : max(1 - chance, 1e-12));
  return chosen;
}

#include "overlay_media.glsl"

// Composites a surface, which the overlays tint as they are at `inner`.
void addSurface(Scattering place, float opacity, vec3 inner) {
  place.albedo = behindOverlays(place.albedo, place.at, inner);
  scatter(place, opacity);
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
    addSurface(Scattering(at, isoColour, normalOf(gradient, toViewer), kSolid, false), 1, justInside(at));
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
        vec4 medium = mediumOf(segment, ray);
        float weight = (1 - run.a) * (1 - exp(-medium.a * (segment.to - segment.from) * mmPerStep));
        run += weight * vec4(albedoOf(medium), 1);
        centre += weight * ((segment.from + segment.to) / 2 - start);
        advance(segment, ray, end);
      } while ((segment.to - start) * stepLength < kVoxelsPerShadingSample && isVisible(segment) &&
               rise * (segment.after - segment.before) >= 0);
      if (run.a > 0) {
        float at = start + centre / run.a;
        vec3 gradient = isInFace(at) ? ray.face : mediumGradientAt(pointOn(ray, at));
        if (classifiedByLabel) labelWeight += run.a * (1 - sum.a);
        addSurface(Scattering(at, run.rgb / run.a, normalOf(gradient, toViewer), strengthOf(gradient), false),
                   run.a, justInside(at));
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
  float cover = min(classify(point, value, value).a / faceExtinction, 1);
#endif
  vec3 colour = scanOpacity * colourOfValue(value);
  cover = solidCut ? 1 : (showsScan ? cover : 0);
#ifdef LABELS
  for (int layer = 0; layer < LAYERS; ++layer) {
    vec4 fill = surfaceOfLabel(smoothLabelAt(layer, point));
    colour = filled(colour, fill);
    cover = max(cover, fill.a);
  }
#endif
#if OVERLAYS > 0
  for (int i = 0; i < OVERLAYS; ++i) colour = blended(colour, i, overlayFraction(i, inOverlay(i, point)));
#endif
  addCut(Scattering(ray.first, toLinear(colour), normalOf(ray.face, toViewer), kSolid, false), cover);
}

#ifdef LABELS
void addLabel(int layer, float at, uint label) {
  vec3 inner;
  vec3 gradient = labelSurfaceGradient(layer, pointOn(ray, at), label, 8, inner);
  vec4 labelColour = surfaceOfLabel(label);
  vec3 normal = normalOf(at == ray.first ? ray.face : gradient, toViewer);
  addSurface(Scattering(at, toLinear(labelColour.rgb), normal, kSolid, labelsShowThrough), labelColour.a, inner);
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
    bool startsInLabel = !ray.cut && ray.face != vec3(0) && surfaceOfLabel(label).a > 0;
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
      // A label shows through the scan, but not through another label.
      float kept = mix(1, kOccluderOpacity, surfaceOfLabel(label).a * (1 - labelWeight / max(sum.a, 1e-6)));
      sum *= kept;
      normalSum *= kept;
      strongest *= kept;
      fadeOccluder(kept);
      occluderFaded = true;
    }
    if (found) addLabel(layer, entry, label);
  }
}
#endif

// Returns whether `ray` meets the volume.
bool startCameraRay() {
  toViewer = -normalize(ray.stride * spacing);
  return ray.first < ray.last;
}

// Composites all that lies on a ray that meets the volume.
void traceCameraRay() {
  startOverlays();
  if (ray.cut) addCutFace();
#ifdef LABELS
  addScanAndLabels();
#else
  if (showsScan && sum.a < kOpaque) addScan(ray.first, ray.last);
#endif
  addOverlays(ray.last);
}

float depthOfCameraRay() { return depthInPixels(ray, strongestAt + random.step); }
