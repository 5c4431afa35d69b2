#version 450
// A sum and a count of odd values: within each subgroup first, and then by one atomic for each subgroup.
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 16) in;
layout(std430, binding = 0) readonly buffer Values { uint values[]; };
layout(std430, binding = 1) buffer Totals {
  uint sum;
  uint odd;
} totals;

void main() {
  uint value = values[gl_GlobalInvocationID.x];
  uvec2 partial = subgroupAdd(uvec2(value, value & 1u));
  if (subgroupElect()) {
    atomicAdd(totals.sum, partial.x);
    atomicAdd(totals.odd, partial.y);
  }
}
