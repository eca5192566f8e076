// Writes a frame into a pixel buffer, as the `FramePixel`s of `gl/core/frame_pixel.hpp`.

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
  uint shadowAndNormal = packUnorm2x16(vec2(shadow, 0)) | packSnorm4x8(vec4(0, 0, guide.zw));
  pixels[pixel.y * imageSize(frameColour).x + pixel.x] =
      uvec4(packHalf2x16(light.rg), packHalf2x16(light.ba), shadowAndNormal, floatBitsToUint(guide.y));
}

