typedef struct {
  int count;
  weight; // <- missing-type
} cell;
kernel void k(global cell *out) { out[0].count = 1; }
