// Labels as smooth surfaces, found along a ray with no mesh.

layout(binding = 16) uniform usampler3D labelDistances[LAYERS];

// The colour and opacity of a label's surface. A label with its own transfer function has none.
vec4 surfaceOfLabel(uint label) {
  return FUNCTIONS > 1 && labelFunctions[label] != 0u ? vec4(0) : colourOfLabel(label);
}

// Reads the eight voxels whose centres surround `point`, as a lower and an upper slice of four.
void labelsAround(int layer, vec3 point, out uvec4 low, out uvec4 high) {
  const vec2 d = vec2(0.5, -0.5);
  low = uvec4(labelAt(layer, point + d.yyy), labelAt(layer, point + d.xyy), labelAt(layer, point + d.yxy), labelAt(layer, point + d.xxy));
  high = uvec4(labelAt(layer, point + d.yyx), labelAt(layer, point + d.xyx), labelAt(layer, point + d.yxx), labelAt(layer, point + d.xxx));
}

uint greatestLabel(uvec4 low, uvec4 high, vec3 point) {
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

// The label with the greatest trilinear weight at `point`. Its borders run halfway between voxels,
// as a mesh's do, and a lone voxel is kept.
uint smoothLabelAt(int layer, vec3 point) {
  uvec4 low, high;
  labelsAround(layer, point, low, high);
  return greatestLabel(low, high, point);
}

// Marches from `at`, which lies in `label`, to the first step that enters another, visible label.
bool findLabel(int layer, Ray ray, inout float at, inout uint label, bool smoothly) {
  bool found = false;
  while (!found && at < ray.last) {
    float past = ray.last;
    for (int i = 0; i < LAYERS; ++i) {
      if (LAYERS == 1 || i == layer) past = skipEmptySpace(labelDistances[i], volumeSize, ray, at, ray.last);
    }
    do {
      at = min(floor(at) + 1, ray.last);
      uint next = smoothly ? smoothLabelAt(layer, pointOn(ray, at)) : labelAt(layer, pointOn(ray, at));
      found = next != label && surfaceOfLabel(next).a > 0;
      label = next;
    } while (!found && at < past);
  }
  return found;
}

// Finds by bisection where `label` begins within the step before `at`.
float refinedEntry(int layer, Ray ray, float at, uint label) {
  float reach = min(1, at - ray.first);
  for (int i = 0; i < 4; ++i) {
    reach /= 2;
    if (smoothLabelAt(layer, pointOn(ray, at - reach)) == label) at -= reach;
  }
  return at;
}

// The gradient of a label's blurred mask, over a cube of `side` voxels. The blur hides the staircase:
// on a sphere of radius 12, normals are 1.4 degrees off with a side of 8, and 2.6 with 6. `inner`
// receives the centre of the label's nearest voxel.
vec3 labelMaskGradient(int layer, vec3 point, uint label, int side, out vec3 inner) {
  vec3 corner = floor(point - 0.5) + 1.5 - side / 2;
  vec3 gradient = vec3(0);
  float nearest = 0;
  inner = point;
  for (int row = 0; row < side * side; ++row) {
    for (int x = 0; x < side; ++x) {
      vec3 centre = corner + vec3(x, row % side, row / side);
      vec3 offset = centre - point;
      float weight = labelAt(layer, centre) == label ? max(1 - dot(offset, offset) / (side * side / 4), 0) : 0;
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
vec3 labelSurfaceGradient(int layer, vec3 point, uint label, int side, out vec3 inner) {
  vec3 maskGradient = labelMaskGradient(layer, point, label, side, inner);
  vec3 scanGradient = gradientAt(point);
  if (dot(maskGradient, maskGradient) == 0 || dot(scanGradient, scanGradient) == 0) return maskGradient;
  float agreement = dot(normalize(maskGradient), normalize(scanGradient));
  return mix(normalize(maskGradient), sign(agreement) * normalize(scanGradient), smoothstep(0.8, 0.95, abs(agreement)));
}

float labelTransmittance(Ray ray) {
  float transmittance = 1;
  for (int layer = 0; layer < LAYERS; ++layer) {
    float at = ray.first;
    uint label = labelAt(layer, pointOn(ray, at));
    while (transmittance > 0.01 && findLabel(layer, ray, at, label, false))
      transmittance *= 1 - surfaceOfLabel(label).a;
  }
  return transmittance;
}

