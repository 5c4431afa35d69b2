kernel void k(global const uchar3 *restrict in0, global const uchar16 *restrict in1, global const uint *restrict in2, global uchar16 *restrict out0) {
  uint item = get_global_id(0);
  uchar16 v0 = (uchar16)((uchar)0);
  private uchar16 *v1[2] = {&v0, &v0};
  uchar3 v2 = in0[0];
  *v1[0] = in1[item];
  *v1[in2[item]] = (*v1[convert_uint(v2.z) & 1u]) ^ (uchar16)((uchar)1);
  out0[item] = v0;
}
