// Wavefront path tracing (Laine and others, 2013): a pass is several dispatches, of a few bounces
// each. Between them, the paths that live on are compacted, so that long ones idle no other threads.

struct Path {
  Scattering vertex;
  vec3 point;
  vec3 outgoing;
  vec3 throughput;
  vec3 radiance;
};

struct StoredPath {
  vec3 point;
  uint seed;
  vec3 throughput;
  float strength;
  vec3 radiance;
  uint redAndGreen;
  uvec4 rest;  // the normal and the outgoing direction, and then blue and `ignoresScan`
};

// Each stage has the arguments of its indirect dispatch, and the number of its paths.
layout(binding = 5, std430) buffer Queues {
  uvec4 stages[STAGES + 1];
  uint queued[];  // two lists of slots, which the stages use in turn
};
layout(binding = 6, std430) buffer Paths { StoredPath paths[]; };  // a slot for each pixel of the rows
uniform int stage;

const uint kGroupSize = gl_WorkGroupSize.x * gl_WorkGroupSize.y;

uint queueStart(int ofStage) { return uint(ofStage % 2 * paths.length()); }

void enqueue(ivec2 pixel, Path path) {
  uint slot = uint((pixel.y - rows.x) * imageSize(frameColour).x + pixel.x);
  Scattering vertex = path.vertex;
  uvec4 rest = uvec4(packSnorm2x16(vertex.normal.xy), packSnorm2x16(vec2(vertex.normal.z, path.outgoing.x)),
                     packSnorm2x16(path.outgoing.yz), packUnorm2x16(vec2(vertex.albedo.b, float(vertex.ignoresScan))));
  paths[slot] = StoredPath(path.point, samplerSeed, path.throughput, vertex.strength, path.radiance,
                           packUnorm2x16(vertex.albedo.rg), rest);
  uint place = atomicAdd(stages[stage + 1].w, 1u);
  if (place % kGroupSize == 0u) atomicAdd(stages[stage + 1].x, 1u);
  queued[queueStart(stage + 1) + place] = slot;
}

// Takes this thread's path, and resumes its sampler. Returns false if there is none.
bool dequeue(out ivec2 pixel, out Path path) {
  uint place = gl_WorkGroupID.x * kGroupSize + gl_LocalInvocationIndex;
  if (place >= stages[stage].w) return false;
  int slot = int(queued[queueStart(stage) + place]);
  pixel = ivec2(slot % imageSize(frameColour).x, slot / imageSize(frameColour).x + rows.x);
  StoredPath stored = paths[slot];
  vec2 middle = unpackSnorm2x16(stored.rest.y);
  vec2 last = unpackUnorm2x16(stored.rest.w);
  vec3 normal = normalize(vec3(unpackSnorm2x16(stored.rest.x), middle.x));
  path = Path(Scattering(0, vec3(unpackUnorm2x16(stored.redAndGreen), last.x), normal, stored.strength, last.y > 0),
              stored.point, normalize(vec3(middle.y, unpackSnorm2x16(stored.rest.z))), stored.throughput, stored.radiance);
  startSampler(ivec2(0), pass);
  samplerSeed = stored.seed;
  return true;
}
