void swap_and_add(local int *left, local int *right) { }
int ws1_again(int ws1_n);
int ws1_down(int ws1_n) {
  return ws1_n < 2 ? 1 : ws1_n * ws1_again(ws1_n - 1);
}
int ws1_again(int ws1_n) {
  return ws1_n < 2 ? 1 : ws1_n * ws1_down(ws1_n - 1);
}
kernel void scan(global const int *in, global int *out) {
  local int tree[32];
  const int lane = get_local_id(0);
  if (lane == 0) tree[31] = 0;
  for (int span = 16; span > 0; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    {
      ws1_down((int)(lane));
    }
    int right = 2 * span * (lane + 1) - 1;
    if (right < 32) swap_and_add(tree + right - span, tree + right);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[lane] = tree[lane];
  out[lane + 16] = tree[lane + 16];
}
