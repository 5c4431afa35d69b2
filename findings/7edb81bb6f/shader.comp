#version 450
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(std430, binding = 0) buffer B0 { float out0[568]; };
void main() {
  coopMatStore(coopMatMulAdd(coopmat<float16_t, gl_ScopeSubgroup, 16, 8, gl_MatrixUseA>(float16_t(1.0)), coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB>(float16_t(-1.0)), coopmat<float, gl_ScopeSubgroup, 16, 8, gl_MatrixUseAccumulator>(0.0)), out0, 0u, 12u, gl_CooperativeMatrixLayoutRowMajor);
}
