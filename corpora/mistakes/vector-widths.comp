#version 450
layout(binding = 0) buffer B { vec4 a; vec2 b; };
void main() { a = a + b; } // <- vector-width-mismatch
