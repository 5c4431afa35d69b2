#version 450
layout(binding = 0) buffer B { vec4 a; };
void main() { a = vec4(1.0, 2.0, 3.0); } // <- constructor-arity
