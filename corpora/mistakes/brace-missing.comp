#version 450
layout(binding = 0) buffer B { uint d[]; };
void main() {
  if (d[1] > 0u) { d[0] = 1u; } // <- unbalanced-delimiter
