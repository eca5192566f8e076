// Low-discrepancy numbers from 0 to 1, spread evenly over neighbouring pixels and over passes. They
// are additive recurrences with irrational steps, along a Hilbert curve and across passes.

uint hilbertIndex(uvec2 cell) {
  uint place = 0u;
  for (uint side = 64u; side > 0u; side /= 2u) {
    uvec2 upper = uvec2(notEqual(cell & side, uvec2(0)));
    place += side * side * ((3u * upper.x) ^ upper.y);
    if (upper.y == 0u) cell = upper.x == 1u ? ~cell.yx : cell.yx;
  }
  return place;
}

// The steps, in units of 2^-32 so that sums wrap exactly: the fractional parts of the golden ratio,
// of the plastic number's first two inverse powers, and of the square roots of 2 and 3.
const uint kGoldenStep = 2654435769u;
const uvec2 kPlasticSteps = uvec2(3242174889u, 2447445414u);
const uvec2 kRootSteps = uvec2(1779033703u, 3144134277u);

struct Random {
  float step;
  float choice;
  vec2 direct;
  vec2 ambient;
};

Random randomFor(ivec2 pixel, int pass) {
  const float kUnit = 1 / 16777216.0;
  uint place = hilbertIndex(uvec2(pixel));
  uint time = uint(pass);
  uint step = uint(pixel.x) * kPlasticSteps.x + uint(pixel.y) * kPlasticSteps.y + time * kGoldenStep;
  uint choice = place * kGoldenStep + time * 1013904242u;  // the time step is frac(sqrt(5))
  return Random(kUnit * float(step >> 8), kUnit * float(choice >> 8),
                kUnit * vec2((place * kRootSteps + time * kRootSteps.yx) >> 8),
                kUnit * vec2((place * kPlasticSteps + time * kPlasticSteps.yx) >> 8));
}

