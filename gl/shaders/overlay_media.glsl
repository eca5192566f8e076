// The overlays as glowing media on the ray of camera_ray.glsl. They are composited lazily, up to each
// sample of the scan or of a label, so that every image keeps its own empty-space skipping.

#if OVERLAYS > 0
uniform float overlayFloor;       // the fraction of its window below which an overlay is transparent
uniform float overlayExtinction;  // per millimetre, at the top of its window

float overlayAt;       // the position of the next sample
float overlaySteps;    // the distance between samples, in steps of the ray
float overlayUnknown;  // the position from which empty space must be looked for again

// Advances to the first sample in an occupied brick of any overlay.
void skipEmptyOverlays() {
  float next = ray.last;
  overlayUnknown = ray.last;
  for (int i = 0; i < OVERLAYS; ++i) {
    Ray own = rayInOverlay(i, ray);
    float at = max(overlayAt, own.first);
    float end = min(own.last, next);
    if (at >= end) continue;
    float past = skipEmptySpace(overlayBricks[i], overlays[i].size, own, at, end);
    if (at >= end) continue;
    next = at;
    overlayUnknown = past;
  }
  overlayAt += ceil((next - overlayAt) / overlaySteps) * overlaySteps;
}

void startOverlays() {
  overlaySteps = overlayStride(ray);
  overlayAt = ray.first + random.step * overlaySteps;
  overlayUnknown = ray.first;
}

// A gamma of 2 stands in for sRGB in these glows and tints, as it needs no powers.
vec4 glowOf(int i, float fraction, vec3 colour) {
  // The cube leaves a PET's background faint, and its lesions solid.
  float density = fraction > overlayFloor ? overlays[i].opacity * fraction * fraction * fraction : 0;
  return density * vec4(colour * colour, 1);
}

// Composites the next `samples` samples, which all have this glow.
void addGlow(vec4 glow, float samples) {
  if (glow.a > 0) {
    emit(glow.rgb / glow.a, 1 - exp(-glow.a * overlayExtinction * overlayStepMm * samples), overlayAt);
  }
  overlayAt += samples * overlaySteps;
}

vec4 glowAt(float at) {
  vec4 glow = vec4(0);
  for (int i = 0; i < OVERLAYS; ++i) {
    float fraction = overlayFraction(i, inOverlay(i, pointOn(ray, at)));
    if (fraction > overlayFloor) glow += glowOf(i, fraction, overlayColour(i, fraction));
  }
  return glow;
}

// Composites the overlays up to the ray position `end`. It is one flat loop, as with an inner loop
// for each brick the rays of a warp diverge, and a frame takes over twice as long.
void addOverlays(float end) {
  while (overlayAt < end && sum.a < kOpaque) {
    if (overlayAt >= overlayUnknown) skipEmptyOverlays();
    if (overlayAt < end) addGlow(glowAt(overlayAt), 1);
  }
}

// Returns the linear colour of a surface at `at`, with the overlays at `inner` blended in. That one
// reading also stands for the samples that are left in front of the surface, so a run of surfaces
// needs `addOverlays` only at its start.
vec3 behindOverlays(vec3 colour, float at, vec3 inner) {
  vec4 glow = vec4(0);
  for (int i = 0; i < OVERLAYS; ++i) {
    float fraction = overlayFraction(i, inOverlay(i, inner));
    if (fraction == 0) continue;
    vec3 over = overlayColour(i, fraction);
    glow += glowOf(i, fraction, over);
    // The dark end of a colour map fades out, as it would only look like shadow.
    float brightness = min(2.5 * max(over.r, max(over.g, over.b)), 1);
    colour = mix(sqrt(colour), over, overlays[i].opacity * brightness);
    colour *= colour;
  }
  if (overlayAt < at && sum.a < kOpaque) addGlow(glow, ceil((at - overlayAt) / overlaySteps));
  return colour;
}
#else
void startOverlays() {}
void addOverlays(float end) {}
vec3 behindOverlays(vec3 colour, float at, vec3 inner) { return colour; }
#endif
