#version 450
layout(binding = 0) buffer B { uint d[]; };
void main() { d[0] = subgroupAdd(d[1]); } // <- missing-extension
