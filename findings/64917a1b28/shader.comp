#version 460
#extension GL_KHR_cooperative_matrix : enable
#extension GL_KHR_memory_scope_semantics : enable
void f10(coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> a, coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> b) {
  true ? a : b;
}
void main() {
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> a[];
  f10(a[0], a[1]);
}
