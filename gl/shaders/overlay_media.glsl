// The overlays as glowing media on the ray of composite.comp. They are composited lazily, up to each
// sample of the scan or of a label, so that every image keeps its own empty-space skipping.

#if OVERLAYS > 0
uniform float overlayFloor;       // the fraction of its window below which an overlay is transparent
uniform float overlayExtinction;  // per millimetre, at the top of its window

float overlayAt;       // the position of the next sample
float overlayUnknown;  // the position from which empty space must be looked for again

void startOverlays() {
  overlayAt = ray.first + random.step * overlayStride(ray);
  overlayUnknown = ray.first;
}

// Advances to the first sample in an occupied brick of any overlay.
void skipEmptyOverlays(float stride) {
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
  overlayAt += ceil((next - overlayAt) / stride) * stride;
}

void addOverlays(float end) {
  float stride = overlayStride(ray);
  while (overlayAt < end && sum.a < kOpaque) {
    if (overlayAt >= overlayUnknown) skipEmptyOverlays(stride);
    for (; overlayAt < min(end, overlayUnknown) && sum.a < kOpaque; overlayAt += stride) {
      vec4 medium = vec4(0);
      for (int i = 0; i < OVERLAYS; ++i) {
        float fraction = overlayFraction(i, inOverlay(i, pointOn(ray, overlayAt)));
        // The cube leaves a PET's background faint, and its lesions solid.
        if (fraction > overlayFloor)
          medium += overlays[i].opacity * fraction * fraction * fraction * vec4(toLinear(overlayColour(i, fraction)), 1);
      }
      if (medium.a > 0) {
        add(medium.rgb / medium.a, 1 - exp(-medium.a * overlayExtinction * overlayStepMm),
            ShadowSample(overlayAt, toViewer, -1, 1));
      }
    }
  }
}

// Blends the overlays at `point` into a surface's linear colour. The dark end of a colour map fades
// out, as it would only look like shadow.
vec3 tinted(vec3 colour, vec3 point) {
  for (int i = 0; i < OVERLAYS; ++i) {
    float fraction = overlayFraction(i, inOverlay(i, point));
    if (fraction == 0) continue;
    vec3 over = overlayColour(i, fraction);
    float brightness = min(2.5 * max(over.r, max(over.g, over.b)), 1);
    colour = toLinear(mix(toSrgb(colour), over, overlays[i].opacity * brightness));
  }
  return colour;
}
#else
void startOverlays() {}
void addOverlays(float end) {}
vec3 tinted(vec3 colour, vec3 point) { return colour; }
#endif
