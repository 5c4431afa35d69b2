// Sorts one group's keys in local memory.
kernel void sort(global int *keys, local int *shared_keys) {
  uint lane = get_local_id(0);
  uint count = get_local_size(0);
  int own = keys[lane];
  for (uint run = 2; run <= count; run <<= 1) {
    for (uint gap = run >> 1; gap != 0; gap >>= 1) {
      shared_keys[lane] = own;
      barrier(CLK_LOCAL_MEM_FENCE);
      int other = shared_keys[lane ^ gap];
      bool keeps_less = ((lane & run) == 0) == ((lane & gap) == 0);
      own = keeps_less ? min(own, other) : max(own, other);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  keys[lane] = own;
}
