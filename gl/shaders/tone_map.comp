// Tone mapping: applies shadows to the accumulated frame, adds the background, and encodes as sRGB.
// PATHS maps the path tracer's radiance with a filmic curve. LINEAR also keeps the linear light.

#include "colour.glsl"
#include "frame.glsl"

layout(binding = 2, rgba8) uniform writeonly image2D picture;
layout(binding = 0) uniform sampler2D filtered;  // the denoised frame, with its shadows applied
uniform bool isFiltered;
uniform float shadowStrength;
uniform vec3 backgroundBelow;  // the colour at the bottom, in sRGB
uniform vec3 backgroundAbove;
uniform bool transparent;
uniform float exposure;  // a factor

#ifdef LINEAR
layout(binding = 4, std430) writeonly buffer Linear { vec4 linear[]; };
#endif

// An S-curve with a toe and a long shoulder. It is mostly applied to the greatest component, which
// keeps a label's hue, and partly to each, so that highlights turn white as they do on film.
vec3 filmic(vec3 light) {
  const float kContrast = 1.50;
  const float kMiddle = 0.85;
  vec4 all = vec4(light, max(max(light.r, light.g), max(light.b, 1e-9)));
  vec4 raised = pow(clamp(all, 1e-9, 1e9), vec4(kContrast));
  vec4 mapped = raised / (raised + kMiddle);
  return mix(light * mapped.a / all.a, mapped.rgb, mix(0.35, 1.0, mapped.a * mapped.a));
}

void main() {
  ivec2 pixel;
  if (!findPixel(pixel)) return;
  vec4 light = imageLoad(frameColour, pixel);
#ifdef PATHS
  light.rgb = exposure * (isFiltered ? texelFetch(filtered, pixel, 0) : imageLoad(frameRadiance, pixel)).rgb;
#else
  light.rgb *= mix(1, imageLoad(frameGuide, pixel).x / max(luminance(light.rgb), 1e-12), shadowStrength);
  if (isFiltered) light = texelFetch(filtered, pixel, 0);
#endif
  float height = float(regionOrigin.y + pixel.y) / float(pictureSize.y);
  vec3 background = (1 - light.a) * toLinear(mix(backgroundBelow, backgroundAbove, height));
#ifdef LINEAR
  linear[pixel.y * imageSize(frameColour).x + pixel.x] = vec4(light.rgb + background, light.a);
#endif
#ifdef PATHS
  light.rgb = light.a * filmic(light.rgb / max(light.a, 1e-6));
#endif
  imageStore(picture, pixel, transparent ? vec4(toSrgb(min(light.rgb / max(light.a, 1e-6), 1)), 1) * light.a
                                         : vec4(toSrgb(light.rgb + background), 1));
}
