// Non-local means along one row. The host passes the strength as an unsuffixed literal.
#ifndef SEARCH
#define SEARCH 2
#endif
#define PATCH 1
#define SQUARE(x) ((x) * (x))

float pixel(global const float *row, int at, int width) {
  return row[clamp(at, 0, width - 1)];
}

kernel void nlmeans(global const float *row, global float *smoothed, int width) {
  const int x = get_global_id(0);
  const float falloff = (float)(SQUARE(STRENGTH) * (2 * PATCH + 1));
  float total = 0.0f, weights = 0.0f;
  for (int offset = -SEARCH; offset <= SEARCH; offset++) {
    float difference = 0.0f;
    for (int i = -PATCH; i <= PATCH; i++) {
      difference += SQUARE(pixel(row, x + i, width) - pixel(row, x + offset + i, width));
    }
    const float weight = exp(-difference / falloff);
    total += weight * pixel(row, x + offset, width);
    weights += weight;
  }
  smoothed[x] = total / weights;
}
