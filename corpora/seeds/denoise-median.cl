// A 3x3 median filter. Pixels beyond the edge repeat the nearest one.
void order(uchar *low, uchar *high) {
  uchar least = min(*low, *high);
  *high = max(*low, *high);
  *low = least;
}

kernel void median(global const uchar *image, global uchar *filtered, int width, int height) {
  int2 at = (int2)((int)get_global_id(0), (int)get_global_id(1));
  uchar window[9];
  int count = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      int2 near = clamp(at + (int2)(dx, dy), (int2)(0, 0), (int2)(width - 1, height - 1));
      window[count++] = image[near.y * width + near.x];
    }
  }
  for (int sorted = 0; sorted < 5; sorted++) {
    for (int i = sorted + 1; i < 9; i++) {
      order(&window[sorted], &window[i]);
    }
  }
  filtered[at.y * width + at.x] = window[4];
}
