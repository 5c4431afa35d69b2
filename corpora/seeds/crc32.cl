// The CRC-32 of each record, bit by bit.
uint absorb(uint state, uchar byte) {
  state ^= byte;
  int bit = 0;
  do {
    uint mask = 0u - (state & 1u);
    state = (state >> 1) ^ (0xEDB88320u & mask);
  } while (++bit < 8);
  return state;
}

kernel void crc32(global const uchar *records, uint record_size, global uint *checksums) {
  uint record = get_global_id(0);
  global const uchar *bytes = &records[record * record_size];
  uint state = 0xFFFFFFFFu;
  for (uint i = 0; i < record_size; i++) {
    state = absorb(state, bytes[i]);
  }
  checksums[record] = ~state;
}
