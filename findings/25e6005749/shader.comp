#version 450
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer B0 { float16_t out0[232]; };
void main() {
  coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> v0 = coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB>(float16_t(0.0));
  coopMatStore(coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB>(float16_t(0.0)) - (-v0), out0, 0u, 32u, gl_CooperativeMatrixLayoutColumnMajor);
}
