#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
void f0(i64vec4 p2) {
  p2.even;
}
void main() { }
