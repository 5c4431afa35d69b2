kernel void k(global const float *in0, global const int *in1, global float *out0) {
  out0[0] = pown(in0[0], in1[0]);
}
