#version 450
layout(binding = 0) buffer B { uint d[]; };
uint twice(const x) { return 2u * x; } // <- missing-type
void main() { d[0] = twice(d[1]); }
