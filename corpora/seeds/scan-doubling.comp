#version 450
// An inclusive prefix sum of GROUP values of type ELEMENT, with two buffers that take turns.
layout(local_size_x = GROUP) in;
layout(std430, binding = 0) readonly buffer Input { ELEMENT values[]; };
layout(std430, binding = 1) buffer Output { ELEMENT sums[]; };

#define COMBINE(a, b) ((a) + (b))

shared ELEMENT stages[2][GROUP];

void main() {
  uint lane = gl_LocalInvocationID.x;
  uint current = 0u;
  stages[current][lane] = values[lane];
  for (uint reach = 1u; reach < uint(GROUP); reach *= 2u) {
    barrier();
    ELEMENT sum = stages[current][lane];
    if (lane >= reach) {
      sum = COMBINE(sum, stages[current][lane - reach]);
    }
    current = 1u - current;
    stages[current][lane] = sum;
  }
  sums[lane] = stages[current][lane];
}
