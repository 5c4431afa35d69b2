/*!
# rusticl: dies: RA error found at instruction in BB0
[config]
name: warpsmith-8715d5fed0
build_options: -cl-std=CL3.0
kernel_name: k
!*/

typedef struct {
  char m0[8];
  private char(*m1)[16];
} S0;
char16 f0(char2 p4, char p5, char16 p6) {
  char16 v4 = (char16)((char)0);
  if ((char)(p5 / (char)((char)(v4.s4 & (char)-4) | (char)1)) >= (char)((char)(p5 >> (char)7) & (char)1)) return v4 << (char)(p6.s9 / (char)((char)(p5 & (char)-4) | (char)1));
  p4 = v4.sc3;
  return p6;
}
char16 f1(private char16(*p0)[2], global const char8 *p1, S0 p2, char2 p3) {
  (*p2.m1)[0] = convert_char((uint)get_local_id(0));
  char16 v5 = f0(p3 + p3, (char)((char)(uint)get_global_id(0) / (char)8), convert_char16(select(convert_uchar16(p3.s1011110110010110) + convert_uchar16((*p0)[convert_uint(p3.x) & 1u]), (uchar16)((uchar)255), (convert_uchar16(p3.s1011110110010110) + convert_uchar16((*p0)[convert_uint(p3.x) & 1u])) < convert_uchar16(p3.s1011110110010110))));
  char i0 = (char)(convert_char(convert_uint(p3.x) % 3u) + (char)1);
  again0: if (i0 > (char)0) {
    {
      float ws1_scaled = (float)(1);
      ws1_scaled = ws1_scaled * 0x1p-126f;
    }
    i0 -= (char)1;
    char16 v6 = ctz(v5) >> (v5 + v5);
    goto again0;
  }
  done0:;
  if (select(p3.y, p3.y, (uchar)(*p2.m1)[5]) <= (char)((char)1 + (char)-1)) return (convert_uchar16((uint16)((uint)get_local_id(0))) + (uchar16)((uchar)103, (uchar)56, (uchar)0, (uchar)253, (uchar)255, (uchar)128, (uchar)37, (uchar)1, (uchar)0, (uchar)84, (uchar)200, (uchar)0, (uchar)214, (uchar)254, (uchar)121, (uchar)0)) >= convert_uchar16(p3.s1111110101011001);
  (&(*p0)[1u])[1 - 1] += v5;
  return v5;
}
kernel void k(global const char *restrict in0, global const uchar16 *restrict in1, global const char8 *restrict in2, global const char4 *restrict in3, global char16 *restrict out0, global char *restrict out1) {
  uint item = get_global_id(0);
  char v0 = (char)(in0[0] % (char)((char)(in0[1 + item] & (char)-4) | (char)1));
  char16 v1 = ((convert_uchar16((char16)(v0)) & (uchar16)((uchar)0, (uchar)235, (uchar)0, (uchar)0, (uchar)39, (uchar)1, (uchar)1, (uchar)1, (uchar)216, (uchar)225, (uchar)255, (uchar)254, (uchar)31, (uchar)126, (uchar)89, (uchar)37)) + ((convert_uchar16((char16)(v0)) ^ (uchar16)((uchar)0, (uchar)235, (uchar)0, (uchar)0, (uchar)39, (uchar)1, (uchar)1, (uchar)1, (uchar)216, (uchar)225, (uchar)255, (uchar)254, (uchar)31, (uchar)126, (uchar)89, (uchar)37)) >> (uchar16)((uchar)1))) <= add_sat(convert_uchar16((char16)(in0[1 + item])), in1[0]);
  char16 v2[2] = {(char16)((char)-16, (char)5, (char)0, (char)127, (char)0, (char)22, (char)-128, (char)127, (char)1, (char)-15, (char)-125, (char)12, (char)-22, (char)26, (char)11, (char)126), (char16)((char)-128, (char)56, (char)0, (char)16, (char)0, (char)5, (char)3, (char)44, (char)61, (char)1, (char)66, (char)4, (char)-62, (char)3, (char)0, (char)0)};
  char16 v3 = rhadd((char16)(in2[item], convert_char3(in1[0].s686), in3[0], convert_char((uint)get_local_id(0))), v2[1]);
  char16 v7[2] = {(char16)((char)-127, (char)1, (char)-116, (char)-128, (char)127, (char)0, (char)0, (char)-127, (char)1, (char)-127, (char)127, (char)1, (char)0, (char)0, (char)114, (char)1), (char16)((char)-51, (char)33, (char)-1, (char)-106, (char)-90, (char)-128, (char)-71, (char)7, (char)126, (char)-106, (char)-117, (char)68, (char)-40, (char)-128, (char)127, (char)14)};
  char v8[16] = {(char)25, (char)6, (char)58, (char)-50, (char)-35, (char)1, (char)-38, in0[65 + item], (char)75, in0[97], (char)127, in0[97], in0[97], in0[65 + item], (char)-4, in0[33 + item]};
  char16 v9 = f1(&v7, &in2[item], (S0){{convert_char((uint)get_local_id(0)), (char)15, (char)-15, (char)0, (char)2, in0[0], in3[0].z, (char)32}, &v8}, (char2)((char)0, (char)44));
  out0[item] = v9;
  out0[32 + item] = v7[0];
  out0[64 + item] = v7[1];
  out0[96 + item] = v2[1];
  out0[128 + item] = v2[0];
  out1[item] = v0;
}
