// Writes a frame into a pixel buffer, as the `FramePixel`s of `gl/core/frame_pixel.hpp`. With
// PATHS, the illumination of each pixel follows them, as four floats.

#include "colour.glsl"
#include "frame.glsl"

layout(binding = 0, std430) writeonly buffer Pixels { uvec4 pixels[]; };

void main() {
  ivec2 pixel;
  if (!findPixel(pixel)) return;
  vec4 light = imageLoad(frameColour, pixel);
  vec4 guide = imageLoad(frameGuide, pixel);
  float shadow = guide.x / max(luminance(light.rgb), 1e-12);
  guide /= max(light.a, 1e-6);
  int index = pixel.y * imageSize(frameColour).x + pixel.x;
#ifdef PATHS
  // The offset keeps a highlight on a black surface finite.
  light.rgb = light.rgb / max(light.a, 1e-6) + 0.03;
  light.a = light.a < 1e-4 ? 0 : light.a;
  vec3 unlit = light.rgb * max(light.a, 1e-4);
  vec4 illumination = imageLoad(frameRadiance, pixel) / vec4(unlit, luminance(unlit) * luminance(unlit));
  pixels[imageSize(frameColour).x * imageSize(frameColour).y + index] = floatBitsToUint(illumination);
#endif
  uint shadowAndNormal = packUnorm2x16(vec2(shadow, 0)) | packSnorm4x8(vec4(0, 0, guide.zw));
  pixels[index] = uvec4(packHalf2x16(light.rg), packHalf2x16(light.ba), shadowAndNormal, floatBitsToUint(guide.y));
}

