// The scan as a participating medium: pre-integrated classification, gradients and transmittance.

layout(binding = 3) uniform usampler3D scanDistances;
// The pre-integration table. Row 0 is the transfer function, and row 1 its integral up to each
// value. Alpha is the extinction per millimetre, and rgb is linear colour times extinction.
layout(binding = 5) uniform sampler2D table;
uniform vec2 tableMapping;  // the scale and offset from a sample to a texel index
uniform vec4 belowTable;
uniform vec4 aboveTable;
uniform vec2 visibleSamples;  // samples outside this range are transparent

vec4 tableRow(float place, float row) {
  return textureLod(table, vec2((place + 0.5) / TABLE_SIZE, (row + 0.5) / 2), 0);
}

float tableCoordinate(float value) { return value * tableMapping.x + tableMapping.y; }

vec4 integralTo(float place) {
  return tableRow(place, 1) + min(place, 0) * belowTable + max(place - (TABLE_SIZE - 1), 0) * aboveTable;
}

// Pre-integrated classification: the mean of the transfer function over the values from `a` to `b`,
// so that a step misses no peak of the function, however narrow.
vec4 preintegrated(float a, float b) {
  // Over fewer texels, the texture filter's low precision would spoil the integrals' difference.
  const float kMinSpan = 4;
  float from = tableCoordinate(a);
  float to = tableCoordinate(b);
  if (abs(to - from) < kMinSpan) return tableRow((from + to) / 2, 0);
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

// Advances to the next visible segment before `end`. Skipping has its own loops, so that
// neighbouring GPU threads reach the shading code together and do not diverge.
bool findVisibleSegment(inout Segment segment, Ray ray, float end) {
  bool found = false;
  while (!found && segment.to < end) {
    float past = skipEmptySpace(scanDistances, volumeSize, ray, segment.to, end);
    segment.after = sampleAt(pointOn(ray, segment.to));
    do {
      advance(segment, ray, end);
      found = isVisible(segment);
    } while (!found && segment.to < past);
  }
  return found;
}

// The raycaster's gradient for shading: central differences of the scan, not divided by 2 voxels.
vec3 gradientAt(vec3 point) {
  const vec2 d = vec2(1, 0);
  return vec3(sampleAt(point + d.xyy) - sampleAt(point - d.xyy),
              sampleAt(point + d.yxy) - sampleAt(point - d.yxy),
              sampleAt(point + d.yyx) - sampleAt(point - d.yyx));
}

// Finds where `segment` crosses the iso-value, by the method of false position (regula falsi).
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

// The scan's transmittance along `ray` (Beer-Lambert law). A result below `least` becomes 0.
float scanTransmittance(Ray ray, float least) {
  Segment segment = emptySegment(ray.first);
#ifdef ISO
  return findVisibleSegment(segment, ray, ray.last) ? 0 : 1;
#else
  float mmPerStep = length(ray.stride * spacing) * scanOpacity;
  float limit = -log(least);
  float opticalDepth = 0;
  while (opticalDepth < limit && findVisibleSegment(segment, ray, ray.last)) {
    do {
      opticalDepth += preintegrated(segment.before, segment.after).a * (segment.to - segment.from) * mmPerStep;
      advance(segment, ray, ray.last);
    } while (opticalDepth < limit && isVisible(segment));
  }
  return opticalDepth < limit ? exp(-opticalDepth) : 0;
#endif
}

