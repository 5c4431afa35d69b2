#version 450
// The softmax of rows of eight values, held as two vectors.
layout(local_size_x = 1) in;
layout(std430, binding = 0) readonly buffer Logits { vec4 logits[]; };
layout(std430, binding = 1) buffer Shares { vec4 shares[]; };

float greatest(vec4 v) {
  vec2 pairs = max(v.xy, v.zw);
  return max(pairs.x, pairs.y);
}

void main() {
  uint first = 2u * gl_GlobalInvocationID.x;
  vec4 low = logits[first];
  vec4 high = logits[first + 1u];
  float peak = greatest(max(low, high));
  low = exp(low - peak);
  high = exp(high - peak);
  float total = dot(low + high, vec4(1.0, 1.0, 1.0, 1.0));
  shares[first] = low / total;
  shares[first + 1u] = high / total;
}
