kernel void k(global const uchar *in0, global const uchar *in1, global uchar *out0) {
  out0[0] = (uchar)((uchar)(in0[0] << (uchar)1) | (uchar)(in1[0] >> (uchar)7));
}
