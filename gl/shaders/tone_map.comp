// Tone mapping: applies shadows to the accumulated frame, adds the background, and encodes as sRGB.

#include "colour.glsl"
#include "frame.glsl"

layout(binding = 2, rgba8) uniform writeonly image2D picture;
layout(binding = 0) uniform sampler2D filtered;  // the denoised frame, with its shadows applied
uniform bool isFiltered;
uniform float shadowStrength;
uniform vec3 backgroundBelow;  // the colour at the bottom, in sRGB
uniform vec3 backgroundAbove;
uniform bool transparent;

void main() {
  ivec2 pixel;
  if (!findPixel(pixel)) return;
  vec4 light = imageLoad(frameColour, pixel);
  light.rgb *= mix(1, imageLoad(frameGuide, pixel).x / max(luminance(light.rgb), 1e-12), shadowStrength);
  if (isFiltered) light = texelFetch(filtered, pixel, 0);
  if (transparent) {
    imageStore(picture, pixel, vec4(toSrgb(min(light.rgb / max(light.a, 1e-6), 1)), 1) * light.a);
    return;
  }
  float height = float(regionOrigin.y + pixel.y) / float(pictureSize.y);
  vec3 background = toLinear(mix(backgroundBelow, backgroundAbove, height));
  imageStore(picture, pixel, vec4(toSrgb(light.rgb + (1 - light.a) * background), 1));
}

