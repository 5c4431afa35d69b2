#version 450
layout(binding = 0) buffer B { uint d[]; };
uint f(uint n) { return n == 0u ? 1u : f(n - 1u); } // <- recursion
void main() { d[0] = f(d[1]); }
