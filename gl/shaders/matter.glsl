// The scan as matter that absorbs and scatters light.

layout(binding = 3) uniform usampler3D scanDistances;
// Two rows, of extinction per millimetre and its product with linear colour: the transfer function
// itself, and its integral up to each value.
layout(binding = 5) uniform sampler2D table;
uniform vec2 tableMapping;  // from a sample to a texel's number
uniform vec4 belowTable;
uniform vec4 aboveTable;
uniform vec2 visibleSamples;  // nothing outside these is visible

vec4 tableRow(float place, float row) {
  return textureLod(table, vec2((place + 0.5) / TABLE_SIZE, (row + 0.5) / 2), 0);
}

float placeInTable(float value) { return value * tableMapping.x + tableMapping.y; }

vec4 integralTo(float place) {
  return tableRow(place, 1) + min(place, 0) * belowTable + max(place - (TABLE_SIZE - 1), 0) * aboveTable;
}

// The mean of the transfer function over the values from `a` to `b`: a step misses no feature of
// it, however narrow.
vec4 matterBetween(float a, float b) {
  // Over fewer texels, the filter's coarse weights would show in the difference.
  const float kLeastSpan = 4;
  float from = placeInTable(a);
  float to = placeInTable(b);
  if (abs(to - from) < kLeastSpan) return tableRow((from + to) / 2, 0);
  return max((integralTo(to) - integralTo(from)) / (to - from), 0);
}

// One step of a ray, with the samples at its ends.
struct Segment {
  float from;
  float to;
  float before;
  float after;
};

bool isVisible(Segment segment) {
  return max(segment.before, segment.after) > visibleSamples.x &&
         min(segment.before, segment.after) < visibleSamples.y && segment.from < segment.to;
}

void advance(inout Segment segment, Ray ray, float end) {
  float to = min(floor(segment.to) + 1, end);
  segment = Segment(segment.to, to, segment.after, sampleAt(pointOn(ray, to)));
}

Segment emptySegment(float at) { return Segment(at, at, 0, 0); }

// Goes on to the next visible segment before `end`. Empty space has loops of its own, so that rays
// which run together also shade together.
bool findMatter(inout Segment segment, Ray ray, float end) {
  bool found = false;
  while (!found && segment.to < end) {
    float past = skipEmptySpace(scanDistances, ray, segment.to, end);
    segment.after = sampleAt(pointOn(ray, segment.to));
    do {
      advance(segment, ray, end);
      found = isVisible(segment);
    } while (!found && segment.to < past);
  }
  return found;
}

// A difference over two voxels along each axis.
vec3 slopeAt(vec3 point) {
  const vec2 d = vec2(1, 0);
  return vec3(sampleAt(point + d.xyy) - sampleAt(point - d.xyy),
              sampleAt(point + d.yxy) - sampleAt(point - d.yxy),
              sampleAt(point + d.yyx) - sampleAt(point - d.yyx));
}

// Where the samples of `segment` pass the iso-surface's value, by false position.
float refinedCrossing(Segment segment, Ray ray) {
  float at = segment.from;
  for (int i = 0; i < 4 && segment.before <= visibleSamples.x; ++i) {
    at = mix(segment.from, segment.to, (visibleSamples.x - segment.before) / (segment.after - segment.before));
    float value = sampleAt(pointOn(ray, at));
    segment = value > visibleSamples.x ? Segment(segment.from, at, segment.before, value)
                                       : Segment(at, segment.to, value, segment.after);
  }
  return at;
}

// The share of light that passes along all of `ray`. Less than `least` counts as none.
float passThroughScan(Ray ray, float least) {
  Segment segment = emptySegment(ray.first);
#ifdef ISO
  return findMatter(segment, ray, ray.last) ? 0 : 1;
#else
  float mmPerStep = length(ray.stride * spacing);
  float limit = -log(least);
  float thickness = 0;
  while (thickness < limit && findMatter(segment, ray, ray.last)) {
    do {
      thickness += matterBetween(segment.before, segment.after).a * (segment.to - segment.from) * mmPerStep;
      advance(segment, ray, ray.last);
    } while (thickness < limit && isVisible(segment));
  }
  return thickness < limit ? exp(-thickness) : 0;
#endif
}

