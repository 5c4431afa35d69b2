kernel void f0(global ushort16 *p0, ushort16 p1) {
}
kernel void k(global ushort16 *out0) {
  f0(&out0[0], (ushort16)((ushort)0));
}
