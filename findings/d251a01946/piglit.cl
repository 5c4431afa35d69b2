/*!
# pocl: convert_sat, mad_sat, rhadd on char2 with a barrier gives a wrong value
[config]
name: warpsmith-d251a01946
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 30 0 0
local_size: 3 0 0
arg_in: 0 buffer uchar[120] 1 3 1 1 0 7 1 1 1 2 1 1 3 1 6 4 1 1 1 3 3 1 1 5 3 3 7 1 1 1 4 1 1 2 1 1 2 3 1 3 4 3 1 3 1 1 1 2 1 4 \
    1 3 7 1 4 1 1 6 1 2 1 3 2 1 1 1 3 1 1 2 1 1 4 3 1 1 3 1 4 1 3 7 1 5 3 4 1 7 1 3 1 4 6 7 1 1 0 1 3 1 \
    3 1 1 1 1 1 1 1 1 1 4 7 2 1 5 1 1 1 1 1
arg_in: 1 buffer uchar[151] 1 7 1 1 3 1 1 3 1 2 2 1 1 3 6 0 0 3 3 1 7 1 1 2 1 3 1 3 4 3 4 2 1 1 2 2 7 1 3 1 1 1 1 1 5 1 4 1 1 2 \
    6 2 2 4 2 1 1 1 1 1 4 2 7 4 1 1 2 2 1 1 0 5 3 2 1 7 7 2 1 2 1 1 1 1 2 1 3 5 1 1 1 1 2 6 3 1 1 1 1 1 \
    1 1 3 5 1 5 7 1 2 0 0 2 4 1 1 1 3 1 2 6 1 0 36 254 25 1 32 255 218 5 255 237 30 0 16 252 47 128 255 \
    15 207 33 49 255 3 251 230 128 55 127 0
arg_in: 2 buffer char[60] -3 1 4 1 -1 1 1 3 -6 1 1 -5 -7 4 -1 3 1 1 -1 3 2 -1 -1 -1 1 1 0 -1 1 1 -7 1 1 1 7 1 2 1 1 -1 3 0 -1 \
    2 3 1 6 1 1 1 -3 1 6 -1 1 -7 2 1 2 1
arg_in: 3 buffer long[16] 32769 255 9223372036854775807 -9223372036854775807 32 50 -9223372036854775807 8759366008070928344 31 \
    32768 -274877906943 13 9223372036854775806 -3840873907081910481 -9223372036854775807 -1
arg_in: 4 buffer uint[1] 3702390394
arg_in: 5 buffer uchar[16] 0 255 55 65 255 140 0 1 0 39 187 255 255 1 129 63
arg_in: 6 buffer uchar[240] repeat 0
arg_in: 7 buffer uchar[60] repeat 0
arg_in: 8 buffer long[960] repeat 0
arg_in: 9 buffer uchar[480] repeat 0
arg_out: 7 buffer uchar[60] 1 7 1 1 3 1 1 3 1 2 2 1 1 3 6 0 0 3 3 1 7 1 1 2 1 3 1 3 4 3 0 18 127 13 1 16 128 109 3 128 119 15 0 \
    8 126 24 64 128 8 104 17 25 128 2 126 115 64 28 64 0
arg_out: 9 buffer uchar[480] 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 1 1 1 0 0 1 0 1 1 1 1 1 1 1 0 2 2 0 2 0 0 0 0 2 2 2 2 0 0 2 0 0 \
    0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 1 1 1 0 0 1 0 1 1 1 1 1 1 1 0 2 2 0 2 0 0 0 0 2 2 2 2 0 0 2 0 0 0 0 \
    0 0 0 0 0 0 0 0 0 0 0 0 0 1 1 1 1 0 0 1 0 1 1 1 1 1 1 1 0 2 2 0 2 0 0 0 0 2 2 2 2 0 0 2 0 0 0 0 0 0 \
    0 0 0 0 0 0 0 0 0 0 0 1 1 1 1 0 0 1 0 1 1 1 1 1 1 1 0 2 2 0 2 0 0 0 0 2 2 2 2 0 0 2 0 0 0 0 0 0 0 0 \
    0 0 0 0 0 0 0 0 0 1 1 1 1 0 0 1 0 1 1 1 1 1 1 1 0 2 2 0 2 0 0 0 0 2 2 2 2 0 0 2 0 0 0 0 0 0 0 0 0 0 \
    0 0 0 0 0 0 0 1 1 1 1 0 0 1 0 1 1 1 1 1 1 1 0 2 2 0 2 0 0 0 0 2 2 2 2 0 0 2 0 0 0 0 0 0 0 0 0 0 0 0 \
    0 0 0 0 0 1 1 1 1 0 0 1 0 1 1 1 1 1 1 1 0 2 2 0 2 0 0 0 0 2 2 2 2 0 0 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 \
    0 0 0 1 1 1 1 0 0 1 0 1 1 1 1 1 1 1 0 2 2 0 2 0 0 0 0 2 2 2 2 0 0 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 \
    0 1 1 1 1 0 0 1 0 1 1 1 1 1 1 1 0 2 2 0 2 0 0 0 0 2 2 2 2 0 0 2 28 28 28 28 28 28 28 28 28 28 28 28 \
    28 28 28 28 0 1 1 1 1 0 0 1 0 1 1 1 1 1 1 1 0 2 2 0 2 0 0 0 0 2 2 2 2 0 0 2
!*/

kernel void k(global const uchar2 *in0, global const uchar *in1, global const char2 *in2,
              global const long16 *in3, global const uint *in4, global const uchar16 *in5,
              global uchar2 *out0, global uchar *out1, global long16 *out2,
              global uchar16 *out3) {
  uint item = get_global_id(0);
  local uchar2 s0[3];
  uchar2 v0 = in0[item];
  uchar v1 = in1[item];
  s0[(uint)get_local_id(0)] = -(uchar2)(v1);
  barrier(CLK_LOCAL_MEM_FENCE);
  uchar2 v2 = s0[convert_uint((uchar)((uchar)3 * (uchar)4)) % 3u];
  if ((uchar)(rotate(v1, in1[30 + item]) & (uchar)3) != (uchar)0) {
  } else {
    uchar i0 = (uchar)0;
    while (i0 < convert_uchar(convert_uint((uchar)1) % 18u)) {
      i0 += (uchar)1;
      if ((uchar)(in1[90 + item] & in1[60 + item]) >= in1[30 + item]) {
      } else {
        v2 = (shuffle2((uchar4)(v1), (uchar4)((uchar)2), in0[30 + item]) >> in0[30 + item]) >> convert_uchar2_sat(convert_char2((uchar2)(in1[90 + item])) >> in2[item]);
      }
    }
    v0 -= v2;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  s0[(uint)get_local_id(0)] = v2;
  barrier(CLK_LOCAL_MEM_FENCE);
  uchar2 v3 = s0[convert_uint(in1[120]) % 3u];
  barrier(CLK_LOCAL_MEM_FENCE);
  s0[(uint)get_local_id(0)] = v3;
  barrier(CLK_LOCAL_MEM_FENCE);
  uchar2 v4 = s0[2u - (uint)get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out0[item] = v4;
  out0[30 + item] = v3;
  out0[60 + item] = v2;
  out1[item] = v1;
  out0[90 + item] = v0;
  long16 v5 = mad_sat(in3[0], in3[0], in3[0]);
  long16 v6 = convert_long16(-convert_ulong16(v5));
  for (int i1 = 0; i1 < convert_int(convert_uint(in3[0].sc) % 5u); i1 += 1) {
    v6 = convert_long16(convert_ulong16(v6) + convert_ulong16(v5 && v6));
    v5 = shuffle(convert_long4((uint4)((uint)get_local_id(0))), convert_ulong16((int16)(i1)).sda902481e20b3ca0);
  }
  if ((-9223372036854775807l) == in3[0].s8) {
    v6.s4f8 = v5.sdef - v6.s55a;
  } else {
    v6 = convert_long16(convert_ulong16((long16)(v5.sb97a6254, in3[0].sa38d9b05)) - convert_ulong16(v6));
    long i2 = 0l;
    while (i2 < convert_long(in4[0] % 34u)) {
      i2 += 1l;
      barrier(CLK_LOCAL_MEM_FENCE);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i3 = 1; i3 < convert_int(convert_uint((long)in4[0]) % 9u); i3 <<= 1) {
      for (uint i4 = (in4[0] % 3u) + 1u; i4 != 0u; i4 -= 1u) {
        switch (in4[0] & 1u) {
          default: v6 = v6; break;
          case 1u: v6 = ~v6; break;
        }
      }
    }
  }
  out2[item] = v6;
  out2[30 + item] = v5;
  uchar v7 = rhadd((uchar)((uchar)((uchar)6 >> (uchar)6) & (uchar)1), in1[121 + item]);
  uchar16 v8 = (uchar16)(v7);
  for (int i5 = 0; i5 < 9; i5 += 1) {
    uchar16 v9 = v8 & (uchar16)((uchar)47, (uchar)127, (uchar)24, (uchar)255, (uchar)241, (uchar)0, (uchar)70, (uchar)11, (uchar)0, (uchar)36, (uchar)37, (uchar)254, (uchar)77, (uchar)14, (uchar)0, (uchar)246);
    for (int i6 = 0; i6 < convert_int(0x6d148636u & 3u); i6 += 1) {
      if (convert_char(i5) == (char)33) continue;
      barrier(CLK_LOCAL_MEM_FENCE);
      barrier(CLK_LOCAL_MEM_FENCE);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    switch ((uchar)(v9.s3 % max(v9.s2, (uchar)1))) {
      default: v8 = (uchar)(uint)get_local_id(0) & in5[0]; break;
      case (uchar)4: v8 = shuffle(v8.s69db, (uchar16)((uchar)0)); break;
      case (uchar)128: v8 = (uchar16)((uchar)129, (uchar)224, (uchar)1, (uchar)117, (uchar)1, (uchar)64, (uchar)11, (uchar)32, (uchar)1, (uchar)4, (uchar)157, (uchar)255, (uchar)0, (uchar)255, (uchar)0, (uchar)196) + v8;
      case (uchar)252: v8 = v9; break;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out3[item] = v8;
  out1[30 + item] = v7;
}
