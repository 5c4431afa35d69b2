// RGBA to studio-range YUVA in fixed point.
constant int weights[3][3] = {{66, 129, 25}, {-38, -74, 112}, {112, -94, -18}};

int channel(int3 rgb, constant int *row, int bias) {
  int3 terms = rgb * (int3)(row[0], row[1], row[2]);
  return (terms.x + terms.y + terms.z + 128 + (bias << 8)) >> 8;
}

kernel void to_yuv(global const uchar4 *rgba, global uchar4 *yuva) {
  size_t at = get_global_id(0);
  int4 colour = convert_int4(rgba[at]);
  int4 result;
  result.x = channel(colour.xyz, weights[0], 16);
  result.yz = (int2)(channel(colour.xyz, weights[1], 128), channel(colour.xyz, weights[2], 128));
  result.w = colour.w;
  yuva[at] = convert_uchar4_sat(result);
}
