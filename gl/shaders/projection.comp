// Maximum or minimum intensity projection (MIP, MinIP), tinted by the label at the extreme sample.
// With AVERAGE, the mean along the ray instead.

#include "colour.glsl"
#include "volume.glsl"
#include "frame.glsl"
#include "rays.glsl"

layout(binding = 3) uniform usampler3D brickRanges;
uniform float sense;  // 1 for the maximum, -1 for the minimum

// Updates `best` (the extreme times `sense`) and its position `where` if a sample exceeds `best`.
void findExtreme(Ray ray, inout float best, inout float where) {
  float at = 0;
  while (at < ray.last) {
    float past = ray.last;
    bool skippable = skipping;
    while (skippable && at < ray.last) {
      ivec3 brick = brickOn(ray, at, volumeSize);
      vec2 range = sense * vec2(texelFetch(brickRanges, brick, 0).rg) / 65535;
      past = min(stepPastBricks(ray, at, brick, 1), ray.last);
      skippable = max(range.x, range.y) <= best;
      if (skippable) at = past;
    }
    for (; at < past; at += 1) {
      float value = sense * snappedSampleAt(pointOn(ray, at));
      if (value > best) {
        best = value;
        where = at;
      }
    }
  }
}

#if OVERLAYS > 0
// The greatest place in its window that an overlay reaches along `scanRay`.
float overlayMaximum(int i, Ray scanRay) {
  Ray ray = rayInOverlay(i, scanRay);
  float stride = overlayStride(scanRay) / 2;
  float best = 0;
  for (float at = ray.first; at < ray.last && best < 1;) {
    ivec3 brick = brickOn(ray, at, overlays[i].size);
    float past = min(stepPastBricks(ray, at, brick, 1), ray.last);
    float highest = skipping ? float(texelFetch(overlayBricks[i], brick, 0).g) : 65535;
    // The last grey level also stands for any higher value.
    if (highest < 65535 && highest * overlays[i].levelMapping.x + overlays[i].levelMapping.y <= best)
      at += ceil((past - at) / stride) * stride;
    for (; at < past; at += stride) best = max(best, snappedOverlayFraction(i, pointOn(ray, at)));
  }
  return best;
}
#endif

void main() {
  ivec2 pixel;
  if (!findPixel(pixel)) return;
  Ray ray = rayThrough(pixel, 0);
  if (ray.first >= ray.last) {
    accumulate(pixel, vec4(0), vec4(0));
    return;
  }
  // Samples lie whole steps from the entry, so that an axis-aligned ray hits every voxel's centre.
  float entry = ray.first;
  ray.origin = pointOn(ray, entry);
  ray.last -= entry;
  ray.first = 0;
#ifdef AVERAGE
  float count = max(round(ray.last), 1);
  float total = 0;
  for (float i = 0.5; i < count; i += 1) total += snappedSampleAt(pointOn(ray, i * ray.last / count));
  vec3 colour = scanOpacity * colourOfValue(total / count);
  float where = ray.last / 2;
#else
  // Values outside the display window look alike, so a search from its edge skips more bricks.
  vec2 ends = sense * (vec2(0, 1) - windowMapping.y) / windowMapping.x;
  float best = hasLabels ? -2 : min(ends.x, ends.y);
  float where = ray.last / 2;
  findExtreme(ray, best, where);
  vec3 colour = scanOpacity * colourOfValue(sense * best);
  vec4 label = topLabelAt(pointOn(ray, where));
  colour = mix(colour, min(label.rgb * mix(0.35, 1.1, windowFraction(sense * best, windowMapping)), 1), label.a);
#endif
#if OVERLAYS > 0
  for (int i = 0; i < OVERLAYS; ++i) colour = blended(colour, i, overlayMaximum(i, ray));
#endif
  vec3 light = toLinear(colour);
  accumulate(pixel, vec4(light, 1), vec4(luminance(light), depthInPixels(ray, entry + where), 0, 0));
}

