#version 450
// (A + transpose(A)) / 2, widened from half to float.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 8) in;
layout(std430, binding = 0) readonly buffer Narrow { float16_t narrow[]; };
layout(std430, binding = 1) buffer Wide { float wide[]; };

void main() {
  coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> straight, flipped;
  coopMatLoad(straight, narrow, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(flipped, narrow, 0, 8, gl_CooperativeMatrixLayoutColumnMajor);
  straight += flipped;
  coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> mean =
      coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(straight);
  mean = mean * 0.5;
  coopMatStore(mean, wide, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
}
