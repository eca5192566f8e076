// The scan as a participating medium: pre-integrated classification, gradients and transmittance.

layout(binding = 3) uniform usampler3D scanDistances;
// The pre-integration table, with four rows for each transfer function: the function, its integral
// up to each value, its gradient regions, and a spare one. Alpha is the extinction per millimetre,
// and rgb is linear colour times extinction.
layout(binding = 5) uniform sampler2D table;
struct Function {
  vec2 mapping;  // the scale and offset from a sample to a texel index
  vec4 below;
  vec4 above;
  int regions;
};
uniform Function functions[FUNCTIONS];  // the scan's, and then those of labels
uniform int transparentFunction;        // the label's function that shows nothing, or -1
uniform vec2 visibleSamples;            // samples outside this range are transparent
uniform float noiseGradient;            // a gradient smaller than this is mostly noise

vec4 tableRow(int function, float place, float row) {
  return textureLod(table, vec2((place + 0.5) / TABLE_SIZE, (4 * function + row + 0.5) / (4 * FUNCTIONS)), 0);
}

vec4 integralTo(int function, float place) {
  return tableRow(function, place, 1) + min(place, 0) * functions[function].below +
         max(place - (TABLE_SIZE - 1), 0) * functions[function].above;
}

// Pre-integrated classification: the mean of a transfer function over the values from `a` to `b`,
// so that a step misses no peak of the function, however narrow.
vec4 preintegrated(int function, float a, float b) {
  // Over fewer texels, the texture filter's low precision would spoil the integrals' difference.
  const float kMinSpan = 4;
  float from = a * functions[function].mapping.x + functions[function].mapping.y;
  float to = b * functions[function].mapping.x + functions[function].mapping.y;
  if (abs(to - from) < kMinSpan) return tableRow(function, (from + to) / 2, 0);
  return max((integralTo(function, to) - integralTo(function, from)) / (to - from), 0);
}

// Lays a function's gradient regions over `medium`. A region covers its share of the values from
// `a` to `b`, and fades out around its limits of the gradient magnitude.
vec4 withGradientRegions(vec4 medium, int function, vec3 point, float a, float b) {
  const float kSoftness = 0.1;
  float magnitude = length(gradientAt(point) / (2 * spacing));
  vec2 span = vec2(min(a, b), max(a, b) + 1e-7);
  for (int i = 0; i < functions[function].regions; ++i) {
    vec4 bounds = texelFetch(table, ivec2(2 * i, 4 * function + 2), 0);
    float cover = clamp((min(span.y, bounds.y) - max(span.x, bounds.x)) / (span.y - span.x), 0, 1);
    if (bounds.z > 0) cover *= smoothstep(1 - kSoftness, 1 + kSoftness, magnitude / bounds.z);
    cover *= 1 - smoothstep(1 - kSoftness, 1 + kSoftness, magnitude / bounds.w);
    medium = mix(medium, texelFetch(table, ivec2(2 * i + 1, 4 * function + 2), 0), cover);
  }
  return medium;
}

bool classifiedByLabel = false;  // whether the last `classify` used a label's function

// The medium at `point`, where the scan's samples run from `a` to `b`.
vec4 classify(vec3 point, float a, float b) {
  int function = 0;
  float opacity = 1;
#if FUNCTIONS > 1
  for (int layer = 0; layer < LAYERS; ++layer) {
    uvec4 low, high;
    labelsAround(layer, point, low, high);
    uint label = greatestLabel(low, high, point);
    // A transparent label also takes the rim of its voxels from the scan, where a faint shell would be left.
    for (int i = 0; i < 4 && transparentFunction > 0 && labelFunctions[label] == 0u; ++i) {
      if (labelFunctions[low[i]] == uint(transparentFunction)) label = low[i];
      if (labelFunctions[high[i]] == uint(transparentFunction)) label = high[i];
    }
    if (labelFunctions[label] == 0u) continue;
    function = int(labelFunctions[label]);
    opacity = colourOfLabel(label).a;
  }
  classifiedByLabel = function > 0;
#endif
  vec4 medium = preintegrated(function, a, b);
#ifdef GRADIENT_REGIONS
  if (functions[function].regions > 0) medium = withGradientRegions(medium, function, point, a, b);
#endif
  return opacity * medium;
}

vec3 albedoOf(vec4 medium) { return min(medium.rgb / max(medium.a, 1e-30), 1); }

// The gradient that shades the medium: the scan's or, at the border of a label with its own
// transfer function, that of the label's mask.
vec3 mediumGradientAt(vec3 point) {
#if FUNCTIONS > 1
  for (int layer = LAYERS - 1; layer >= 0; --layer) {
    uint label = smoothLabelAt(layer, point);
    bool atBorder = false;
    for (int i = 0; i < 6 && labelFunctions[label] != 0u; ++i)
      atBorder = atBorder || labelAt(layer, point + (i < 3 ? 1.5 : -1.5) * vec3(equal(ivec3(i % 3), ivec3(0, 1, 2)))) != label;
    vec3 inner;
    vec3 gradient = atBorder ? labelSurfaceGradient(layer, point, label, 6, inner) : vec3(0);
    if (gradient != vec3(0)) return normalize(gradient);
  }
#endif
  return gradientAt(point);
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

vec4 mediumOf(Segment segment, Ray ray) {
  return classify(pointOn(ray, (segment.from + segment.to) / 2), segment.before, segment.after);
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
      opticalDepth += mediumOf(segment, ray).a * (segment.to - segment.from) * mmPerStep;
      advance(segment, ray, ray.last);
    } while (opticalDepth < limit && isVisible(segment));
  }
  return opticalDepth < limit ? exp(-opticalDepth) : 0;
#endif
}

