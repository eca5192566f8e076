// A frame: the mean of the passes so far over a region of the picture. See `gl/raycast/frame.hpp`.

layout(local_size_x = 8, local_size_y = 8) in;

// Premultiplied linear light before shadows, and opacity.
layout(binding = 0, rgba32f) uniform image2D frameColour;
// The luminance after shadows; then, times the opacity, the depth in pixels behind the camera's
// target, and the normal's parts to the right and up.
layout(binding = 1, rgba32f) uniform image2D frameGuide;

uniform ivec2 pictureSize;
uniform ivec2 regionOrigin;
uniform ivec2 rows;  // of the region: the first to draw, and one past the last
uniform int pass;    // from 0

bool findPixel(out ivec2 pixel) {
  pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(0, rows.x);
  return pixel.x < imageSize(frameColour).x && pixel.y < rows.y;
}

void accumulate(ivec2 pixel, vec4 colour, vec4 guide) {
  if (pass > 0) {
    colour = mix(imageLoad(frameColour, pixel), colour, 1 / float(pass + 1));
    guide = mix(imageLoad(frameGuide, pixel), guide, 1 / float(pass + 1));
  }
  imageStore(frameColour, pixel, colour);
  imageStore(frameGuide, pixel, guide);
}

