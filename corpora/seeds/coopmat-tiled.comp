#version 450
// A tiled product, scaled and biased. TILE, TILES_M and the accumulator's type come from the host.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

#define MATRIX(type, use) coopmat<type, gl_ScopeSubgroup, TILE, TILE, use>
#define SUMS MATRIX(SUM_TYPE, gl_MatrixUseAccumulator)
#define ROW_MAJOR gl_CooperativeMatrixLayoutRowMajor

layout(local_size_x = 8) in;
layout(std430, binding = 0) readonly buffer A { float16_t a[]; };
layout(std430, binding = 1) readonly buffer B { float16_t b[]; };
layout(std430, binding = 2) buffer C { SUM_TYPE c[]; };

void main() {
  MATRIX(float16_t, gl_MatrixUseB) right;
  coopMatLoad(right, b, 0, TILE, ROW_MAJOR);
  SUMS bias = SUMS(SUM_TYPE(1.0));
  for (uint tile = 0u; tile < TILES_M; tile++) {
    uint start = tile * TILE * TILE;
    MATRIX(float16_t, gl_MatrixUseA) left;
    coopMatLoad(left, a, start, TILE, ROW_MAJOR);
    SUMS sum = coopMatMulAdd(left, right, SUMS(SUM_TYPE(0.0)));
    sum = sum * SUM_TYPE(0.5) + bias;
    coopMatStore(sum, c, start, TILE, ROW_MAJOR);
  }
}
