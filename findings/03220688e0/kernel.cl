int ws1_again(int ws1_n);
int ws1_down(int ws1_n) {
  return ws1_n < 2 ? 1 : ws1_n * ws1_again(ws1_n - 1);
}
int ws1_again(int ws1_n) {
  return ws1_n < 2 ? 1 : ws1_n * ws1_down(ws1_n - 1);
}
kernel void scan(global const int *in, global int *out) {
  const int lane = get_local_id(0);
  for (int span = 16; span > 0; span /= 2) {
    {
      ws1_down((int)(lane));
    }
  }
}
