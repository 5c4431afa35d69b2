#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B0 { uint out0; };
void main() {
  out0 = packSnorm4x8(vec4(1.7285420894622803, -1.9817951917648315, 0.006519317626953125, -7.938076972961426));
}
