// The infinite light that surrounds the volume, with importance sampling. Its map is an equal-area
// cylinder, with constant radiance in each texel and the bottom row first. The texel's luminance is
// 1 on average.

layout(binding = 3, std430) readonly buffer Environment {
  // The cumulative distributions of the rows, and of the texels within each row, end with 1.
  float rowCdf[ENVIRONMENT_ROWS];
  vec4 environmentTexels[];  // radiance, and the row's cumulative distribution
};
// The map's axes, as directions for lighting. The middle of the map lies opposite `environmentBack`.
uniform vec3 environmentRight;
uniform vec3 environmentUp;
uniform vec3 environmentBack;

const ivec2 kEnvironmentSize = ivec2(2, 1) * ENVIRONMENT_ROWS;

vec4 environmentTexel(int column, int row) { return environmentTexels[row * kEnvironmentSize.x + column]; }

vec3 environmentRadiance(vec3 direction) {
  float across = dot(direction, environmentRight);
  vec2 place = vec2(atan(across == 0 ? 1e-9 : across, -dot(direction, environmentBack)) / kTwoPi, dot(direction, environmentUp) / 2) + 0.5;
  ivec2 texel = clamp(ivec2(place * vec2(kEnvironmentSize)), ivec2(0), kEnvironmentSize - 1);
  return environmentTexel(texel.x, texel.y).rgb;
}

// The density per steradian with which a direction of this radiance is sampled.
float environmentPdf(vec3 radiance) { return luminance(radiance) / (2 * kTwoPi); }

// Inverts the two distributions by binary search.
vec3 sampleEnvironment(vec2 random, out vec3 radiance) {
  ivec2 texel = ivec2(0);
  for (int stride = kEnvironmentSize.y / 2; stride > 0; stride /= 2)
    texel.y += rowCdf[texel.y + stride - 1] <= random.y ? stride : 0;
  for (int stride = kEnvironmentSize.x / 2; stride > 0; stride /= 2)
    texel.x += environmentTexel(texel.x + stride - 1, texel.y).a <= random.x ? stride : 0;
  vec4 found = environmentTexel(texel.x, texel.y);
  vec2 low = vec2(texel.x > 0 ? environmentTexel(texel.x - 1, texel.y).a : 0, texel.y > 0 ? rowCdf[texel.y - 1] : 0);
  vec2 place = (vec2(texel) + (random - low) / (vec2(found.a, rowCdf[texel.y]) - low)) / vec2(kEnvironmentSize) - 0.5;
  radiance = found.rgb;
  float height = 2 * place.y;
  float angle = kTwoPi * place.x;
  return height * environmentUp + sqrt(max(1 - height * height, 0)) * (sin(angle) * environmentRight - cos(angle) * environmentBack);
}
