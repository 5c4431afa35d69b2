#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { uvec2 out0; };
void main() {
  out0 = uvec2(28u, 121u) << uvec2(1u, 26u);
}
