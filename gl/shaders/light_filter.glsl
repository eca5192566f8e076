// The path tracer's denoiser: a variance-guided a-trous wavelet filter (Schied and others, 2017). It
// smooths the illumination, which is radiance over albedo, so that the scan's texture stays sharp.
//
// This text is both GLSL and CUDA. The code that includes it defines DEVICE, the type Guide, and the
// functions `guideAt` and `illuminationAt`.

DEVICE float brightnessOf(vec4 light) { return dot(vec3(light), vec3(0.2126F, 0.7152F, 0.0722F)); }

// How unlike the surfaces of two pixels are, as the negative logarithm of a weight.
DEVICE float unlikeness(Guide own, Guide other, float pixelsApart) {
  vec2 turn = other.normal - own.normal;
  float rise = (other.depth - own.depth) / (6.0F + 4.0F * pixelsApart);
  vec3 tint = (other.albedo - own.albedo) / (other.albedo + own.albedo);
  return 20.0F * dot(turn, turn) + rise * rise + 10.0F * dot(tint, tint);
}

// Replaces the mean square in a pixel's `w` by the variance of its mean over `passes` passes. A few
// passes say little, so the neighbours on the same surface count as further samples.
DEVICE vec4 withVariance(ivec2 pixel, ivec2 size, int passes) {
  Guide own = guideAt(pixel);
  vec4 light = illuminationAt(pixel);
  if (own.opacity == 0.0F) return light;
  vec4 sums = vec4(0.0F);
  for (int i = 0; i < 25; ++i) {
    ivec2 there = clamp(pixel + ivec2(i % 5, i / 5) - 2, ivec2(0), size - 1);
    Guide other = guideAt(there);
    vec4 moments = illuminationAt(there);
    float mean = brightnessOf(moments);
    sums += exp(-0.5F * unlikeness(own, other, 2.0F)) * other.opacity * vec4(mean, mean * mean, moments.w, 1.0F);
  }
  sums /= sums.w;
  float variance = sums.z - (passes < 4 ? sums.x * sums.x : sums.y);
  // A firefly has far more variance than its neighbours.
  variance = max(variance, light.w - brightnessOf(light) * brightnessOf(light));
  return vec4(vec3(light), max(variance, 0.0F) / float(passes));
}

// One round of the filter, with taps `gap` pixels apart. `w` is the variance, in and out.
DEVICE vec4 smoothed(ivec2 pixel, ivec2 size, int gap, int passes) {
  Guide own = guideAt(pixel);
  vec4 light = illuminationAt(pixel);
  if (own.opacity == 0.0F) return light;
  vec4 sum = vec4(0.0F);
  float weights = 0.0F;
  // The variance of a few passes is unsure, and a tight limit would reject the bright samples.
  float tolerance = 3.0F + 60.0F / float(passes);
  for (int i = 0; i < 25; ++i) {
    ivec2 tap = ivec2(i % 5, i / 5) - 2;
    ivec2 there = clamp(pixel + tap * gap, ivec2(0), size - 1);
    Guide other = guideAt(there);
    vec4 theirs = illuminationAt(there);
    float step = brightnessOf(theirs) - brightnessOf(light);
    float weight = other.opacity * exp(-0.45F * float(tap.x * tap.x + tap.y * tap.y) - unlikeness(own, other, float(gap)) -
                                       step * step / (tolerance * (light.w + theirs.w) + 1e-8F));
    sum += weight * vec4(vec3(theirs), weight * theirs.w);
    weights += weight;
  }
  return vec4(vec3(sum), sum.w / weights) / weights;
}

// The result of round `round`: the variance first, and then gaps of 1, 2, 4 and 8 pixels.
DEVICE vec4 filtered(ivec2 pixel, ivec2 size, int round, int passes) {
  return round == 0 ? withVariance(pixel, size, passes) : smoothed(pixel, size, 1 << (round - 1), passes);
}
