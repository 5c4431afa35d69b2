kernel void k(global char3 *out0) {
  char3 v0[3] = {(char3)((char)1), (char3)((char)1), (char3)((char)0)};
  out0[0] = v0[1];
}
