// Each group adds up twice as many values as it has work-items, in a tree.
kernel void sum(global const uint *values, global uint *sums, local uint *scratch) {
  uint lane = get_local_id(0);
  uint size = get_local_size(0);
  global const uint *chunk = values + 2 * size * get_group_id(0);
  scratch[lane] = chunk[lane] + chunk[lane + size];
  for (uint stride = size / 2; stride > 0; stride >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < stride) {
      scratch[lane] += scratch[lane + stride];
    }
  }
  if (lane == 0) {
    sums[get_group_id(0)] = scratch[0];
  }
}
