#version 460
layout(binding = 7, rg32f) uniform image2DArray m7;
void main() {
  imageStore(m7, ivec3(0), imageLoad(m7, ivec3(0)));
}
