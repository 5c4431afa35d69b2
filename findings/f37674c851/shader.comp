#version 450
layout(local_size_x = 1) in;
layout(r32i, binding = 0) uniform writeonly iimage2D out0;
void store_out0(writeonly iimage2D image, ivec2 at, ivec4 texel) { imageStore(image, at, texel); }
void main() {
  store_out0(out0, ivec2(0, 0), ivec4(0));
}
