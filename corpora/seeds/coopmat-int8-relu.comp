#version 450
// A quantised layer: max(A * B + bias - zero point, 0).
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
layout(local_size_x = 8) in;
layout(std430, binding = 0) readonly buffer Activations { int8_t activations[]; };
layout(std430, binding = 1) readonly buffer Weights { int8_t weights[]; };
layout(std430, binding = 2) readonly buffer Biases { int biases[]; };
layout(std430, binding = 3) buffer Results { int results[]; };

const int SIDE = 8;

void main() {
  coopmat<int8_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseA> left;
  coopmat<int8_t, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseB> right;
  coopmat<int, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator> sum, zero_point;
  coopMatLoad(left, activations, 0, SIDE, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(right, weights, 0, SIDE, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(sum, biases, 0, SIDE, gl_CooperativeMatrixLayoutRowMajor);
  zero_point = coopmat<int, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>(5);
  sum = coopMatMulAdd(left, right, sum);
  sum = sum - zero_point;
  for (int i = 0; i < sum.length(); i++) {
    sum[i] = max(sum[i], 0);
  }
  coopMatStore(sum, results, 0, SIDE, gl_CooperativeMatrixLayoutRowMajor);
}
