// Hybrid scattering (Kroes and others, 2012): a collision scatters like a surface where the gradient
// is strong, and by an isotropic phase function elsewhere.
//
// A surface is a clear coat with a GGX lobe over a Lambertian base. Each lobe integrates to 1 over
// the sphere, as light that the coat sends inwards just enters the medium. So only the albedo absorbs.

uniform float gloss;

struct Bsdf {
  bool isSurface;
  vec3 albedo;
  vec3 normal;
  vec3 outgoing;
  float roughness;
  float reflectance;  // the share of the light that the coat reflects
};

// After the first bounce the coat is rough, or its caustics would be fireflies (path regularisation).
Bsdf makeBsdf(bool isSurface, vec3 albedo, vec3 normal, vec3 outgoing, int bounce) {
  float fresnel = mix(0.14, 0.45, pow(1 - clamp(dot(normal, outgoing), 0, 1), 5));  // Schlick's
  return Bsdf(isSurface, albedo, normal, outgoing, bounce > 0 ? 0.6 : mix(0.4, 0.09, gloss), gloss * fresnel);
}

// The share of the time for which the coat is sampled. Its narrow lobe needs more than its energy.
float coatChance(Bsdf bsdf) { return sqrt(bsdf.reflectance) * 0.7; }

// The scattered radiance per unit of radiance from `incoming`, with the cosine included.
vec3 evaluateBsdf(Bsdf bsdf, vec3 incoming, out float pdf) {
  pdf = 1 / (2 * kTwoPi);
  if (!bsdf.isSurface) return bsdf.albedo * pdf;
  vec3 sum = incoming + bsdf.outgoing;
  float span = max(length(sum), 1e-4);  // twice the cosine between `outgoing` and the half vector
  float cosine = min(abs(dot(sum, bsdf.normal)) / span, 1);
  float squared = bsdf.roughness * bsdf.roughness;
  float spread = cosine * cosine * (squared - 1) + 1;
  float coat = squared * cosine / (kTwoPi * spread * spread * span);
  float base = 2 * max(dot(incoming, bsdf.normal), 0) / kTwoPi;
  pdf = mix(base, coat, coatChance(bsdf));
  return mix(base * bsdf.albedo, vec3(coat), bsdf.reflectance);
}

vec3 sampleBsdf(Bsdf bsdf, vec2 random, float lobe) {
  if (!bsdf.isSurface) {
    float height = 2 * random.x - 1;
    return vec3(sqrt(1 - height * height) * vec2(cos(kTwoPi * random.y), sin(kTwoPi * random.y)), height);
  }
  if (lobe >= coatChance(bsdf)) return directionAround(bsdf.normal, 1, random);
  float tangent = bsdf.roughness * bsdf.roughness * random.x;
  return reflect(-bsdf.outgoing, directionAround(bsdf.normal, 1, vec2(tangent / (tangent + 1 - random.x), random.y)));
}
