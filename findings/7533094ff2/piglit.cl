/*!
# nvidia-opencl: a pointer with an array gives a wrong value
[config]
name: warpsmith-7533094ff2
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uchar3[1] 127 21 3
arg_in: 1 buffer uchar[16] 148 132 51 247 21 157 194 175 19 20 125 125 247 243 160 3
arg_in: 2 buffer uint[1] 1
arg_in: 3 buffer uchar[16] repeat 0
arg_out: 3 buffer uchar[16] 149 133 50 246 20 156 195 174 18 21 124 124 246 242 161 2
!*/

kernel void k(global const uchar3 *restrict in0, global const uchar16 *restrict in1, global const uint *restrict in2, global uchar16 *restrict out0) {
  uint item = get_global_id(0);
  uchar16 v0 = (uchar16)((uchar)0);
  private uchar16 *v1[2] = {&v0, &v0};
  uchar3 v2 = in0[0];
  *v1[0] = in1[item];
  *v1[in2[item]] = (*v1[convert_uint(v2.z) & 1u]) ^ (uchar16)((uchar)1);
  out0[item] = v0;
}
