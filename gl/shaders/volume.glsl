// Volume sampling and colour mapping. Positions are in voxels: the volume spans from 0 to
// volumeSize, and the first voxel's centre is at 0.5. Directions for lighting are in millimetres
// along the volume's axes.

layout(binding = 0) uniform sampler3D intensities;
layout(binding = 8) uniform usampler3D labels[LAYERS];
layout(binding = 1, std430) readonly buffer LabelPalette {
  uint labelColours[65536];
  uint labelFunctions[];  // the index of each label's own transfer function, or 0 if it has none
};

uniform vec3 volumeSize;
uniform vec3 spacing;
uniform bool hasLabels;
uniform float scanOpacity;
uniform float snap;  // 1 to sample the nearest voxel, 0 to interpolate

// Each mapping is a scale and an offset that take a sample to 0 and 1 at the ends of a window.
uniform vec2 windowMapping;
uniform vec2 texelMapping;  // from a texel to a sample, which runs from 0 to 1

// A colour map has up to 256 stops. Each is packed into one component, as RGBA with 8 bits each.
uniform uvec4 colourMap[64];
uniform int colourMapStops;
#define STOP(map, index) unpackUnorm4x8(map[(index) >> 2][(index) & 3]).rgb

// The opacity with which a label fills a slice or a cut face.
const float kLabelFill = 0.35;

bool isInside(vec3 point) {
  return all(greaterThanEqual(point, vec3(0))) && all(lessThan(point, volumeSize));
}

// NaN fails the comparison, and so is drawn as the least value.
float sampleAt(vec3 point) {
  float value = textureLod(intensities, point / volumeSize, 0).r * texelMapping.x + texelMapping.y;
  return clamp(value, 0, 1);  // GPUs saturate at no cost, and take NaN to 0
}

float snappedSampleAt(vec3 point) { return sampleAt(mix(point, floor(point) + 0.5, snap)); }

// The gradient for shading: central differences of the scan, not divided by 2 voxels.
vec3 gradientAt(vec3 point) {
  const vec2 d = vec2(1, 0);
  return vec3(sampleAt(point + d.xyy) - sampleAt(point - d.xyy),
              sampleAt(point + d.yxy) - sampleAt(point - d.yxy),
              sampleAt(point + d.yyx) - sampleAt(point - d.yyx));
}

ivec3 voxelAt(vec3 point) { return ivec3(clamp(point, vec3(0), volumeSize - 1)); }

// The loop keeps the index of the sampler equal in all threads, as GLSL requires.
uint labelAt(int layer, vec3 point) {
  uint label = 0u;
  for (int i = 0; i < LAYERS; ++i) {
    if (LAYERS == 1 || i == layer) label = texelFetch(labels[i], voxelAt(point), 0).r;
  }
  return label;
}

// The functions below return colours in sRGB.

// A label's colour and opacity. The opacity is 0 for a hidden label and for label 0.
vec4 colourOfLabel(uint label) { return unpackUnorm4x8(labelColours[label]); }

float windowFraction(float value, vec2 mapping) { return clamp(value * mapping.x + mapping.y, 0, 1); }

vec3 colourOfFraction(float fraction) {
  float place = fraction * (colourMapStops - 1);
  int stop = min(int(place), colourMapStops - 2);
  return mix(STOP(colourMap, stop), STOP(colourMap, stop + 1), place - stop);
}

vec3 colourOfValue(float value) { return colourOfFraction(windowFraction(value, windowMapping)); }

// The visible label at `point` in the last layer that has one.
vec4 topLabelAt(vec3 point) {
  vec4 top = vec4(0);
  for (int layer = 0; layer < LAYERS && hasLabels; ++layer) {
    vec4 label = colourOfLabel(labelAt(layer, point));
    if (label.a > 0) top = label;
  }
  return top;
}

vec3 filled(vec3 colour, vec4 label) { return mix(colour, label.rgb, kLabelFill * label.a); }

#if OVERLAYS > 0
// The other images, each on its own grid.
struct Overlay {
  mat4 fromScan;  // from the scan's voxel coordinates to its own
  vec3 size;
  // These take a texel, and a grey level, to 0 and 1 at the ends of its window.
  vec2 texelMapping;
  vec2 levelMapping;
  float opacity;
  bool adds;  // whether it adds its colour to what lies under it, and does not cover that
};
uniform Overlay overlays[OVERLAYS];
layout(binding = 24) uniform sampler3D overlayTexels[OVERLAYS];
layout(binding = 2, std430) readonly buffer OverlayPalette { vec4 overlayColours[]; };

vec3 inOverlay(int i, vec3 point) { return (overlays[i].fromScan * vec4(point, 1)).xyz; }

bool isInOverlay(int i, vec3 own) {
  return all(greaterThanEqual(own, vec3(0))) && all(lessThan(own, overlays[i].size));
}

// The place of an overlay's value in its window, which is 0 where it has none.
float overlayFraction(int i, vec3 own) {
  float texel = textureLod(overlayTexels[i], own / overlays[i].size, 0).r;
  float fraction = texel * overlays[i].texelMapping.x + overlays[i].texelMapping.y;
  return isInOverlay(i, own) && fraction > 1e-6 && !isinf(texel) ? min(fraction, 1) : 0;
}

float snappedOverlayFraction(int i, vec3 own) {
  return overlayFraction(i, mix(own, floor(own) + 0.5, snap));
}

vec3 overlayColour(int i, float fraction) {
  float place = fraction * 255;
  int stop = min(int(place), 254);
  return mix(overlayColours[256 * i + stop], overlayColours[256 * i + stop + 1], place - stop).rgb;
}

vec3 blended(vec3 colour, int i, float fraction) {
  float opacity = fraction > 0 ? overlays[i].opacity : 0;
  vec3 over = overlayColour(i, fraction);
  return overlays[i].adds ? min(colour + opacity * over, 1) : mix(colour, over, opacity);
}
#endif
