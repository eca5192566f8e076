// The accumulation buffer: the mean of the passes so far over a region of the picture.

layout(local_size_x = 8, local_size_y = 8) in;

// Premultiplied linear light before shadows, and opacity.
layout(binding = 0, rgba32f) uniform image2D frameColour;
// x is the luminance after shadows. y is the depth in pixels behind the camera's target, and zw is
// the normal in the image plane; these three are multiplied by the opacity.
layout(binding = 1, rgba32f) uniform image2D frameGuide;

uniform ivec2 pictureSize;
uniform ivec2 regionOrigin;
uniform ivec2 rows;  // the region's first row to draw, and one past the last
uniform int pass;    // the number of passes already accumulated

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

#ifdef PATHS
// The path tracer's premultiplied radiance, and the mean square of its luminance. `frameColour` then
// holds the albedo.
layout(binding = 3, rgba32f) uniform image2D frameRadiance;

void accumulateRadiance(ivec2 pixel, vec3 radiance) {
  vec4 moments = vec4(radiance, luminance(radiance) * luminance(radiance));
  if (pass > 0) moments = mix(imageLoad(frameRadiance, pixel), moments, 1 / float(pass + 1));
  imageStore(frameRadiance, pixel, moments);
}
#endif
