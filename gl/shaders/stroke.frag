// Antialiases a stroke: a pixel's coverage follows its distance from the stroke's centre line.

in Stroke {
  flat vec4 ends;
  flat vec4 colour;
  flat float width;
} stroke;

out vec4 result;

void main() {
  vec2 line = stroke.ends.zw - stroke.ends.xy;
  vec2 offset = gl_FragCoord.xy - stroke.ends.xy;
  float away = length(offset - line * clamp(dot(offset, line) / dot(line, line), 0, 1));
  result = vec4(stroke.colour.rgb, stroke.colour.a * clamp(stroke.width / 2 + 0.5 - away, 0, 1));
}
