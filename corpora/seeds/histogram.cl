// Counts bytes into eight bins: in local memory first, and then once per group in global memory.
kernel void histogram(global const uchar4 *pixels, volatile global uint *bins) {
  local uint counts[8];
  uint lane = get_local_id(0);
  counts[lane] = 0u;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint4 bin = convert_uint4(pixels[get_global_id(0)]) >> 5u;
  atomic_inc(&counts[bin.x]);
  atomic_inc(&counts[bin.y]);
  atomic_inc(&counts[bin.z]);
  atomic_inc(&counts[bin.w]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(bins + lane, counts[lane]);
}
