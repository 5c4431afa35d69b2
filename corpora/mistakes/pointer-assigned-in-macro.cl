#define ROW(base, y) ((base) + (y) * step)
kernel void k(global uchar *src, int step) {
  global T *row;
  row = ROW(src, get_global_id(0)); // <- incompatible-pointer
  row[0] = 0;
}
