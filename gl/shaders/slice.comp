// Multiplanar reformation: a plane or a thick slab of the volume, with filled and outlined labels.

#include "volume.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 2, rgba8) uniform writeonly image2D picture;
uniform vec3 firstPixel;
uniform vec3 pixelRight;
uniform vec3 pixelUp;
uniform float outlinePixels;
uniform bool transparent;
uniform int slabSamples;
uniform vec3 slabStride;
uniform vec3 slabWeights;  // selects the maximum, the minimum or the mean: one component is 1

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, imageSize(picture)))) return;
  vec3 point = firstPixel + pixel.x * pixelRight + pixel.y * pixelUp;
  vec3 found = vec3(0, 1, 0);
  int count = 0;
  for (int i = 0; i < slabSamples; ++i) {
    vec3 place = point + (i - (slabSamples - 1) / 2.0) * slabStride;
    if (!isInside(place)) continue;
    float value = snappedSampleAt(place);
    found = vec3(max(found.x, value), min(found.y, value), found.z + value);
    ++count;
  }
  vec3 colour = count > 0 ? colourOfValue(dot(found / vec3(1, 1, count), slabWeights)) : vec3(0);
  if (isInside(point)) {
    uint label = hasLabels ? labelAt(point) : 0u;
    vec4 labelColour = colourOfLabel(label);
    colour = filled(colour, point, labelColour);
    if (labelColour.a > 0 && !hasQuantity) {
      vec3 right = outlinePixels * pixelRight;
      vec3 up = outlinePixels * pixelUp;
      uvec4 around = uvec4(labelAt(point + right), labelAt(point - right), labelAt(point + up), labelAt(point - up));
      if (around != uvec4(label)) colour = labelColour.rgb;
    }
  }
  imageStore(picture, pixel, vec4(colour, transparent && count == 0 ? 0 : 1));
}

