#version 450
layout(binding = 0) buffer B { vec4 a; vec2 b; };
void main() { a.x = dot(a, b); } // <- no-matching-overload
