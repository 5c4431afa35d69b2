/*!
# intel-cpu: shuffle2 on half2: refuses valid code: Symbols not found: [ _Z8shuffle2Dv2_DhS_Dv2_t
[config]
name: warpsmith-3a8ca952fd
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std
kernel_name: k
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half2 *out0) {
  out0[0] = shuffle2((half2)((half)0.0f), (half2)((half)0.0f), (ushort2)((ushort)1, (ushort)6));
}
