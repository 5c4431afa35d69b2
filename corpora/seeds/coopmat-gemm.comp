#version 450
// One 8x8 tile of a product with an inner size of 16, from halves into floats.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 8) in;
layout(std430, binding = 0) readonly buffer A { float16_t a[]; };
layout(std430, binding = 1) readonly buffer B { float16_t b[]; };
layout(std430, binding = 2) buffer C { float c[]; };

void main() {
  coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> sum =
      coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(0.0);
  for (uint k = 0u; k < 16u; k += 8u) {
    coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> left;
    coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> right;
    coopMatLoad(left, a, k, 16u, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(right, b, k * 8u, 8u, gl_CooperativeMatrixLayoutRowMajor);
    sum = coopMatMulAdd(left, right, sum);
  }
  coopMatStore(sum, c, 0u, 8u, gl_CooperativeMatrixLayoutRowMajor);
}
