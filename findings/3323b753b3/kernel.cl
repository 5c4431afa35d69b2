kernel void k(global const int *in0, global ulong16 *out0) {
  *(&out0[0]) = in0[0] ? (ulong16)(0ul) : (ulong16)(127ul, 5ul, 0ul, 0xfd183d50184e30aeul, 0xfffffffff0000000ul, 0xe5eec55ab1d16adcul, 0ul, 65535ul, 0xffffffffffffffd9ul, 0xfffffffffffffffeul, 0x20000000000ul, 0x2769ea71eabd3381ul, 0xffffffffffffffeeul, 0ul, 5ul, 0x2ed4eb3ul);
}
