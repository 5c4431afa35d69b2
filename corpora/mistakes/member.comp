#version 450
struct Pair { float re, im; };
layout(binding = 0) buffer B { Pair p; };
void main() { p.real = 1.0; } // <- unknown-member
