kernel void k(global float2 *out0) {
  out0[0] = step((float2)(0.0f), (float2)(as_float(0x7fc00000u), -0x1.b5c10cp40f));
}
