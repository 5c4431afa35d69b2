#version 450
layout(binding = 0) buffer B { uint d[]; };
void main() { const uint n = 1u; n = d[0]; } // <- write-to-const
