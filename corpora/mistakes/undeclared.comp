#version 450
layout(binding = 0) buffer B { uint d[]; };
void main() { d[0] = TILE; } // <- undeclared-identifier
