// Antialiases a stroke: a pixel's coverage follows its distance from a line's axis or a glyph's edge.

in Stroke {
  flat vec4 ends;
  flat vec4 colour;
  flat float width;
  flat vec3 glyph;
} stroke;

// FreeType stores 128 on a glyph's edge, and 0 at `kSpread` texels or more outside it.
layout(binding = 0) uniform sampler2DArray glyphs;
const float kSpread = 8;

out vec4 result;

void main() {
  vec2 line = stroke.ends.zw - stroke.ends.xy;
  vec2 offset = gl_FragCoord.xy - stroke.ends.xy;
  float away = length(offset - line * clamp(dot(offset, line) / dot(line, line), 0, 1));
  if (stroke.glyph.z >= 0) {
    mat2 axes = mat2(line, stroke.glyph.xy);
    float level = 255 * textureLod(glyphs, vec3(inverse(axes) * offset, stroke.glyph.z), 0).r;
    if (level < 1) discard;
    float pixelsPerTexel = sqrt(abs(determinant(axes))) / textureSize(glyphs, 0).x;
    away = (1 - level / 128) * kSpread * pixelsPerTexel;
  }
  result = vec4(stroke.colour.rgb, stroke.colour.a * clamp(stroke.width / 2 + 0.5 - away, 0, 1));
}
