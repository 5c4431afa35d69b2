#version 450
#pragma use_vulkan_memory_model
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer B0 { float16_t out0[936]; };
void main() {
  coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> v0 = coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA>(float16_t(0.0));
  for (int at = 0; at < v0.length(); at++) { precise float16_t v1 = v0[at]; v0[at] = v1 + float16_t(0.0); }
  coopMatStore(coopMatMulAdd(v0, coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB>(float16_t(0.0)), coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(float16_t(0.0))), out0, 0u, 32u, gl_CooperativeMatrixLayoutRowMajor);
}
