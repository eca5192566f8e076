// Labels as smooth surfaces, found along a ray with no mesh.

layout(binding = 4) uniform usampler3D labelDistances;

// The label with the greatest trilinear weight at `point`. Its borders run halfway between voxels,
// as a mesh's do, and a lone voxel is kept.
uint smoothLabelAt(vec3 point) {
  const vec2 d = vec2(0.5, -0.5);
  uvec4 low = uvec4(labelAt(point + d.yyy), labelAt(point + d.xyy), labelAt(point + d.yxy), labelAt(point + d.xxy));
  uvec4 high = uvec4(labelAt(point + d.yyx), labelAt(point + d.xyx), labelAt(point + d.yxx), labelAt(point + d.xxx));
  vec3 share = fract(point - 0.5);
  vec4 weights = vec2(1 - share.x, share.x).xyxy * vec2(1 - share.y, share.y).xxyy;
  uint best = 0u;
  float most = 0;
  for (int i = 0; i < 8; ++i) {
    uvec4 label = uvec4(i < 4 ? low[i & 3] : high[i & 3]);
    float weight = dot(weights, mix(vec4(equal(low, label)), vec4(equal(high, label)), share.z));
    if (weight > most) {
      most = weight;
      best = label.x;
    }
  }
  return best;
}

// Marches from `at`, which lies in `label`, to the first step that enters another, visible label.
bool findLabel(Ray ray, inout float at, inout uint label, bool smoothly) {
  bool found = false;
  while (!found && at < ray.last) {
    float past = skipEmptySpace(labelDistances, ray, at, ray.last);
    do {
      at = min(floor(at) + 1, ray.last);
      uint next = smoothly ? smoothLabelAt(pointOn(ray, at)) : labelAt(pointOn(ray, at));
      found = next != label && colourOfLabel(next).a > 0;
      label = next;
    } while (!found && at < past);
  }
  return found;
}

// Finds by bisection where `label` begins within the step before `at`.
float refinedEntry(Ray ray, float at, uint label) {
  float reach = min(1, at - ray.first);
  for (int i = 0; i < 4; ++i) {
    reach /= 2;
    if (smoothLabelAt(pointOn(ray, at - reach)) == label) at -= reach;
  }
  return at;
}

// The gradient of a label's blurred mask; the blur hides the staircase of its voxels. `inner`
// receives the centre of the label's nearest voxel.
vec3 labelMaskGradient(vec3 point, uint label, out vec3 inner) {
  // On a sphere of radius 12, normals are 1.4 degrees off with this blur width, and 2.6 with 6.
  const int kSide = 8;
  vec3 corner = floor(point - 0.5) + 1.5 - kSide / 2;
  vec3 gradient = vec3(0);
  float nearest = 0;
  inner = point;
  for (int row = 0; row < kSide * kSide; ++row) {
    for (int x = 0; x < kSide; ++x) {
      vec3 centre = corner + vec3(x, row % kSide, row / kSide);
      vec3 offset = centre - point;
      float weight = labelAt(centre) == label ? max(1 - dot(offset, offset) / (kSide * kSide / 4), 0) : 0;
      gradient += weight * offset;
      if (weight > nearest) {
        nearest = weight;
        inner = centre;
      }
    }
  }
  return gradient;
}

// A label's gradient, blended with the scan's finer gradient where the two agree (a threshold).
vec3 labelSurfaceGradient(vec3 point, uint label, out vec3 inner) {
  vec3 maskGradient = labelMaskGradient(point, label, inner);
  vec3 scanGradient = gradientAt(point);
  if (dot(maskGradient, maskGradient) == 0 || dot(scanGradient, scanGradient) == 0) return maskGradient;
  float agreement = dot(normalize(maskGradient), normalize(scanGradient));
  return mix(normalize(maskGradient), sign(agreement) * normalize(scanGradient), smoothstep(0.8, 0.95, abs(agreement)));
}

float labelTransmittance(Ray ray) {
  float at = ray.first;
  uint label = labelAt(pointOn(ray, at));
  float transmittance = 1;
  while (transmittance > 0.01 && findLabel(ray, at, label, false)) transmittance *= 1 - colourOfLabel(label).a;
  return transmittance;
}

