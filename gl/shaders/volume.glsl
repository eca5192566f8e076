// Volume sampling and colour mapping. Positions are in voxels: the volume spans from 0 to
// volumeSize, and the first voxel's centre is at 0.5. Directions for lighting are in millimetres
// along the volume's axes.

layout(binding = 0) uniform sampler3D intensities;
layout(binding = 1) uniform usampler3D labels;
layout(binding = 2) uniform sampler3D quantity;  // a derived map such as thickness, drawn in colour
layout(binding = 1, std430) readonly buffer LabelPalette { uint labelColours[]; };

uniform vec3 volumeSize;
uniform vec3 spacing;
uniform bool hasLabels;
uniform bool hasQuantity;
uniform float snap;  // 1 to sample the nearest voxel, 0 to interpolate

// Each mapping is a scale and an offset that take a sample to 0 and 1 at the ends of a window.
uniform vec2 windowMapping;
uniform vec2 texelMapping;  // from a texel to a sample, which runs from 0 to 1
uniform vec2 quantityMapping;
// A colour map has up to 256 stops. Each is packed into one component, as RGBA with 8 bits each.
uniform uvec4 colourMap[64];
uniform int colourMapStops;
uniform uvec4 quantityMap[64];
uniform int quantityMapStops;
#define STOP(map, index) unpackUnorm4x8(map[(index) >> 2][(index) & 3]).rgb

// The opacities with which a label and an overlay fill a slice or a cut face.
const float kLabelFill = 0.35;
const float kQuantityFill = 0.85;

bool isInside(vec3 point) {
  return all(greaterThanEqual(point, vec3(0))) && all(lessThan(point, volumeSize));
}

// NaN fails the comparison, and so is drawn as the least value.
float sampleAt(vec3 point) {
  float value = textureLod(intensities, point / volumeSize, 0).r * texelMapping.x + texelMapping.y;
  return value > 0 ? min(value, 1) : 0;
}

float snappedSampleAt(vec3 point) { return sampleAt(mix(point, floor(point) + 0.5, snap)); }

ivec3 voxelAt(vec3 point) { return ivec3(clamp(point, vec3(0), volumeSize - 1)); }

uint labelAt(vec3 point) { return texelFetch(labels, voxelAt(point), 0).r; }

// The functions below return colours in sRGB.

// A label's colour and opacity. The opacity is 0 for a hidden label and for label 0.
vec4 colourOfLabel(uint label) { return unpackUnorm4x8(labelColours[label]); }

float windowFraction(float value, vec2 mapping) { return clamp(value * mapping.x + mapping.y, 0, 1); }

vec3 colourOfValue(float value) {
  float place = windowFraction(value, windowMapping) * (colourMapStops - 1);
  int stop = min(int(place), colourMapStops - 2);
  return mix(STOP(colourMap, stop), STOP(colourMap, stop + 1), place - stop);
}

// The overlay's colour at `point`. It is transparent where the quantity's grey level is 0.
vec4 colourOfQuantity(vec3 point) {
  float value = texelFetch(quantity, voxelAt(point), 0).r;
  float place = windowFraction(value, quantityMapping) * (quantityMapStops - 1);
  int stop = min(int(place), quantityMapStops - 2);
  return vec4(mix(STOP(quantityMap, stop), STOP(quantityMap, stop + 1), place - stop), value > 0 ? 1 : 0);
}

// Blends the overlay at `point` over `colour`, or the colour `label` if there is no overlay.
vec3 filled(vec3 colour, vec3 point, vec4 label) {
  if (!hasQuantity) return mix(colour, label.rgb, kLabelFill * label.a);
  vec4 over = colourOfQuantity(point);
  return mix(colour, over.rgb, kQuantityFill * over.a);
}

