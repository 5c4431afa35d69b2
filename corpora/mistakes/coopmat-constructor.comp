#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
#define MATRIX(type, use) coopmat<type, gl_ScopeSubgroup, 8, 8, gl_MatrixUse##use>
void main() {
  MATRIX(float16_t, A) a;
  MATRIX(float16_t, B) b;
  MATRIX(float, Accumulator) c;
  c = MATRIX(float, Accumulator)(a); // <- coopmat-mismatch
}
