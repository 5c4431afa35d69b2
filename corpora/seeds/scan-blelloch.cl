// An exclusive prefix sum of 32 values by 16 work-items: a sweep up the tree, and one down.
void swap_and_add(local int *left, local int *right) {
  int carried = *left;
  *left = *right;
  *right += carried;
}

kernel void scan(global const int *in, global int *out) {
  local int tree[32];
  const int lane = get_local_id(0);
  tree[lane] = in[lane];
  tree[lane + 16] = in[lane + 16];
  for (int span = 1; span < 32; span *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int right = 2 * span * (lane + 1) - 1;
    if (right < 32) tree[right] += tree[right - span];
  }
  if (lane == 0) tree[31] = 0;
  for (int span = 16; span > 0; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int right = 2 * span * (lane + 1) - 1;
    if (right < 32) swap_and_add(tree + right - span, tree + right);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[lane] = tree[lane];
  out[lane + 16] = tree[lane + 16];
}
