// Fills a tensor with start, start + step, and so on. The tensor lies at a byte offset in its buffer.
kernel void range(global uchar *buffer, uint offset, uint count) {
  uint first = (uint)get_global_id(0) * LANES;
  global DATA_TYPE *slot = (global DATA_TYPE *)(buffer + offset + first * sizeof(DATA_TYPE));
#if LANES == 1
  *slot = START + (DATA_TYPE)first * STEP;
#else
  for (uint lane = 0; lane < LANES && first + lane < count; lane++) {
    slot[lane] = START + (DATA_TYPE)(first + lane) * STEP;
  }
#endif
}
