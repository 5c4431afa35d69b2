kernel void k(global const uchar2 *in0, global uchar2 *out0) {
  out0[0] = in0[0] / (uchar2)((uchar)162, (uchar)254);
}
