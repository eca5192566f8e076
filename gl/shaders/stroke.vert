// Expands a line to a quad that is one pixel larger on every side, and a glyph to its parallelogram.

layout(location = 0) in vec4 ends;
layout(location = 1) in vec4 colour;
layout(location = 2) in float width;
layout(location = 3) in vec3 glyph;  // the glyph's side vector, and its atlas layer or -1

uniform vec2 pictureSize;
uniform vec2 origin;  // the position of the target tile in the whole picture

out Stroke {
  flat vec4 ends;
  flat vec4 colour;
  flat float width;
  flat vec3 glyph;
} stroke;

void main() {
  stroke.ends = ends - origin.xyxy;
  stroke.colour = colour;
  stroke.width = width;
  stroke.glyph = glyph;
  vec2 along = normalize(ends.zw - ends.xy) * (width / 2 + 1);
  vec2 across = vec2(-along.y, along.x);
  vec2 corner = (gl_VertexID < 2 ? ends.xy - along : ends.zw + along) + (gl_VertexID % 2 == 0 ? across : -across);
  if (glyph.z >= 0) corner = (gl_VertexID < 2 ? ends.xy : ends.zw) + (gl_VertexID % 2 == 0 ? glyph.xy : vec2(0));
  gl_Position = vec4((corner - origin) / pictureSize * 2 - 1, 0, 1);
}
