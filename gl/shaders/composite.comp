// Volume ray casting: the emission-absorption integral, with gradient shading.
//
// SHADOWS picks one sample per ray, weighted by its contribution, and casts a shadow ray and an
// ambient occlusion ray from it. Over many passes, that converges to soft shadows and ambient
// occlusion.

#include "shading.glsl"
#include "camera_ray.glsl"
#include "secondary_rays.glsl"

uniform float shadowRangeMm;
uniform float occlusionRadiusMm;

// The light that remains in full shadow, which approximates indirect illumination.
const float kIndirectLight = 0.07;

// The one sample of a ray whose shadow is applied to the whole ray.
struct ShadowSample {
  float at;
  vec3 normal;
  float directFraction;   // the direct light's fraction of the sample's light; negative for no shadow
  float eyeTransmittance;  // the transmittance to the eye; negative if the scan casts no shadow here
};

ShadowSample shadowSample = ShadowSample(0, vec3(0), -1, 1);

void add(vec3 light, float opacity, ShadowSample place) {
  float weight = composite(light, opacity, place.at, place.normal);
#ifdef SHADOWS
  // This is `choose` as one branch. With the call, NVIDIA's compiler makes a frame 30% slower.
  float chance = weight * luminance(light) / max(luminance(sum.rgb), 1e-12);
  if (random.choice < chance) {
    shadowSample = place;
    random.choice /= chance;
  } else {
    random.choice = (random.choice - chance) / max(1 - chance, 1e-12);
  }
#endif
}

void scatter(Scattering place, float opacity) {
  vec3 normal = normalize(mix(toViewer, place.normal, min(place.strength, 1)));
  Shade light = shade(place.albedo, normal, toViewer);
  vec3 total = light.direct + light.ambient;
  float directFraction = luminance(light.direct) / max(luminance(total), 1e-12);
  add(total, opacity, ShadowSample(place.at, normal, directFraction, place.ignoresScan ? -1 : 1 - sum.a));
}

// A cut face is not lit, so that it shows the grey levels of a slice.
void addCut(Scattering place, float opacity) { add(place.albedo, opacity, ShadowSample(place.at, place.normal, -1, 1)); }
void emit(vec3 light, float opacity, float at) { add(light, opacity, ShadowSample(at, toViewer, -1, 1)); }
void fadeOccluder(float kept) {}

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
    Ray toLight = secondaryRay(offSurface(pointOn(ray, shadowSample.at), shadowSample.normal, kClearance), direction, reach, random.step);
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
  float shadow = 1;
  if (startCameraRay()) {
    traceCameraRay();
#ifdef SHADOWS
    if (sum.a > 0) shadow = shadowFactor();
#endif
  }
  if (sum.a >= kOpaque) sum /= sum.a;
  accumulate(pixel, sum, vec4(shadow * luminance(sum.rgb), depthOfCameraRay() * sum.a, normalSum));
}
