#version 450
// Fills a buffer with start, start + delta, and so on. A specialization constant says how many each invocation writes.
layout(local_size_x = 4) in;
layout(constant_id = 0) const uint PER_INVOCATION = 1u;
layout(push_constant) uniform Range {
  float start;
  float delta;
  uint count;
} range;
layout(std430, binding = 0) buffer Values { float values[]; };

void main() {
  uint first = gl_GlobalInvocationID.x * PER_INVOCATION;
  uint end = min(first + PER_INVOCATION, range.count);
  for (uint i = first; i < end; i++) {
    values[i] = range.start + float(i) * range.delta;
  }
}
