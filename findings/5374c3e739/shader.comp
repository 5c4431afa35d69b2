#version 450
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer B0 { f16vec2 out0[44]; };
void main() {
  coopMatStore(float16_t(0.0) * coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB>(float16_t(0.0)), out0, 0u, 4u, gl_CooperativeMatrixLayoutColumnMajor);
}
