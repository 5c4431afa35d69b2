#version 450
// The greatest value of each group, and where it first occurs.
layout(local_size_x = 16) in;
layout(std430, binding = 0) readonly buffer Values { int values[]; };
layout(std430, binding = 1) buffer Winners { ivec2 winners[]; };

struct Candidate {
  int value;
  uint position;
};

shared Candidate best[16];

Candidate better(Candidate a, Candidate b) {
  if (b.value > a.value || (b.value == a.value && b.position < a.position)) {
    return b;
  }
  return a;
}

void main() {
  uint lane = gl_LocalInvocationIndex;
  best[lane] = Candidate(values[gl_GlobalInvocationID.x], gl_GlobalInvocationID.x);
  for (uint stride = 8u; stride > 0u; stride >>= 1u) {
    barrier();
    if (lane < stride) {
      best[lane] = better(best[lane], best[lane + stride]);
    }
  }
  if (lane == 0u) {
    winners[gl_WorkGroupID.x] = ivec2(best[0].value, int(best[0].position));
  }
}
