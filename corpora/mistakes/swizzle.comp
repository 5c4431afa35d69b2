#version 450
layout(binding = 0) buffer B { vec2 b; };
void main() { b.x = b.z; } // <- invalid-swizzle
