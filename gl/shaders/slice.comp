// Multiplanar reformation: a plane or a thick slab of the volume, with filled and outlined labels.
// Each column of pixels may have its own place and axes, which straightens a curve.

#include "volume.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 2, rgba8) uniform writeonly image2D picture;
uniform float outlinePixels;
uniform bool transparent;
uniform int slabSamples;
uniform vec3 slabWeights;  // selects the maximum, the minimum or the mean: one component is 1

// A plane has one entry, for the first column.
struct Column {
  vec4 firstPixel;  // w is 0 if the column shows nothing
  vec4 pixelRight;
  vec4 pixelUp;
  vec4 slabStride;
};
layout(binding = 0, std430) readonly buffer Columns { Column columns[]; };
vec3 pixelRight;
vec3 pixelUp;
vec3 slabStride;

vec3 slabPoint(vec3 point, int i) { return point + (i - (slabSamples - 1) / 2.0) * slabStride; }

// `found` is the maximum, the minimum, the sum and the count of a slab's samples.
vec4 including(vec4 found, float value) {
  return vec4(max(found.x, value), min(found.y, value), found.z + value, found.w + 1);
}

float slabValue(vec4 found) { return dot(found.xyz / vec3(1, 1, found.w), slabWeights); }

bool isOnOutline(int layer, vec3 point, uint label) {
  vec3 right = outlinePixels * pixelRight;
  vec3 up = outlinePixels * pixelUp;
  return uvec4(labelAt(layer, point + right), labelAt(layer, point - right),
               labelAt(layer, point + up), labelAt(layer, point - up)) != uvec4(label);
}

#if OVERLAYS > 0
// These are the values of `OverlayMode`. The view alternates a flickering image with none.
const int kBlend = 0;
const int kCheckerboard = 1;
const int kDifference = 2;
uniform int overlayModes[OVERLAYS];

bool hasValue(int overlay, vec3 own) {
  float texel = textureLod(overlayTexels[overlay], own / overlays[overlay].size, 0).r;
  return isInOverlay(overlay, own) && !isnan(texel) && !isinf(texel);
}

// The squares lie still in the patient, and ten of them span the scan's longest side.
bool isOnOddSquare(vec3 point) {
  vec3 extent = volumeSize * spacing;
  float side = max(extent.x, max(extent.y, extent.z)) / 10;
  vec2 place = point * spacing * mat2x3(normalize(pixelRight * spacing), normalize(pixelUp * spacing));
  ivec2 square = ivec2(floor(place / side));
  return ((square.x + square.y) & 1) == 1;
}
#endif

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, imageSize(picture)))) return;
  int entry = min(pixel.x, columns.length() - 1);
  pixelRight = columns[entry].pixelRight.xyz;
  pixelUp = columns[entry].pixelUp.xyz;
  slabStride = columns[entry].slabStride.xyz;
  vec3 point = columns[entry].firstPixel.xyz + (pixel.x - entry) * pixelRight + pixel.y * pixelUp;
  if (columns[entry].firstPixel.w == 0) {
    imageStore(picture, pixel, vec4(0, 0, 0, transparent ? 0 : 1));
    return;
  }
  vec4 found = vec4(0, 1, 0, 0);
  for (int i = 0; i < slabSamples; ++i) {
    if (isInside(slabPoint(point, i))) found = including(found, snappedSampleAt(slabPoint(point, i)));
  }
  bool isCovered = found.w > 0;
  float ofScan = isCovered ? windowFraction(slabValue(found), windowMapping) : 0.0;
  vec3 colour = isCovered ? scanOpacity * colourOfValue(slabValue(found)) : vec3(0);

  // Labels are filled under the overlays, and outlined over them.
  vec4 outline = vec4(0);
  for (int layer = 0; layer < LAYERS && hasLabels && isInside(point); ++layer) {
    uint label = labelAt(layer, point);
    vec4 labelColour = colourOfLabel(label);
    colour = filled(colour, labelColour);
    if (labelColour.a > 0 && isOnOutline(layer, point, label)) outline = labelColour;
  }
#if OVERLAYS > 0
  for (int overlay = 0; overlay < OVERLAYS; ++overlay) {
    int mode = overlayModes[overlay];
    found = vec4(0, 1, 0, 0);
    for (int i = 0; i < slabSamples; ++i) {
      vec3 own = inOverlay(overlay, slabPoint(point, i));
      if (mode == kBlend ? isInOverlay(overlay, own) : hasValue(overlay, own))
        found = including(found, snappedOverlayFraction(overlay, own));
    }
    if (mode == kBlend) {
      if (found.w > 0) colour = blended(colour, overlay, slabValue(found));
    } else if (mode == kDifference) {
      colour = vec3(found.w > 0 && isCovered ? 0.5 + 0.5 * (slabValue(found) - ofScan) : 0.0);
    } else if (mode != kCheckerboard || isOnOddSquare(point)) {
      colour = found.w > 0 ? colourOfFraction(slabValue(found)) : vec3(0);
    }
    isCovered = isCovered || found.w > 0;
  }
#endif
  if (outline.a > 0) colour = outline.rgb;
  imageStore(picture, pixel, vec4(colour, transparent && !isCovered ? 0 : 1));
}
