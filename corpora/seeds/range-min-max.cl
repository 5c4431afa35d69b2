// The least and the greatest value that each group sees.
typedef struct {
  int low;
  int high;
} Range;

Range merge(Range a, Range b) {
  Range both;
  both.low = min(a.low, b.low);
  both.high = max(a.high, b.high);
  return both;
}

kernel void value_range(global const int *values, int count, global int2 *ranges) {
  local Range partial[8];
  int lane = get_local_id(0);
  Range own = {INT_MAX, INT_MIN};
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
    Range single = {values[i], values[i]};
    own = merge(own, single);
  }
  local Range *slot = partial + lane;
  *slot = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane == 0) {
    for (int i = 1; i < 8; i++) {
      own = merge(own, partial[i]);
    }
    ranges[get_group_id(0)] = (int2)(own.low, own.high);
  }
}
