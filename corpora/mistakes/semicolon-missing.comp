#version 450
layout(binding = 0) buffer B { uint d[]; };
void main() { uint a = d[1] d[0] = a; } // <- missing-semicolon
