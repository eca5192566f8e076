// A padded Sobol sampler with hash-based Owen scrambling (Burley, 2020). Each pair of dimensions is
// stratified over a pixel's passes, and independent of the other pairs and of other pixels.

uint samplerSeed;
uint samplerIndex;

uint hashOf(uint x) {
  x = (x ^ x >> 16) * 0x7FEB352Du;
  x = (x ^ x >> 15) * 0x846CA68Bu;
  return x ^ x >> 16;
}

// The Laine-Karras permutation: each bit is flipped by a hash of the bits below it.
uint laineKarras(uint x, uint seed) {
  x += seed;
  x ^= x * 0x6C50B47Cu;
  x ^= x * 0xB82F1E52u;
  x ^= x * 0xC7AFE638u;
  return x ^ x * 0x8D22F6E6u;
}

void startSampler(ivec2 pixel, int pass) {
  samplerSeed = hashOf(uint(pixel.x) << 16 | uint(pixel.y));
  samplerIndex = bitfieldReverse(uint(pass));
}

// The next two dimensions, each from 0 up to but not including 1.
vec2 next2D() {
  samplerSeed = hashOf(samplerSeed + 0x9E3779B9u);
  uint index = bitfieldReverse(laineKarras(samplerIndex, samplerSeed));
  // The generator matrix of Sobol's second dimension is Pascal's triangle modulo 2.
  uint second = index ^ index >> 16;
  second ^= (second & 0xFF00FF00u) >> 8;
  second ^= (second & 0xF0F0F0F0u) >> 4;
  second ^= (second & 0xCCCCCCCCu) >> 2;
  second ^= (second & 0xAAAAAAAAu) >> 1;
  uvec2 scrambled = uvec2(laineKarras(index, samplerSeed * 0x2545F491u), laineKarras(second, samplerSeed * 0x9E3779B1u));
  return vec2(bitfieldReverse(scrambled) >> 8) / 16777216.0;
}
