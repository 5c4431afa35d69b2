#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { uint out0; };
bool f0(out uint p0) {
  p0 = 0u;
  return false;
}
void main() {
  uint v0 = 1u;
  bool v1 = true || f0(v0);
  out0 = v0;
}
