/*!
# pocl: a barrier with a pointer gives a wrong value
[config]
name: warpsmith-ec700e24c8
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std

[test]
name: run
kernel_name: k
dimensions: 1
global_size: 2 0 0
local_size: 2 0 0
arg_in: 0 buffer char[8] 1 1 1 1 1 -1 -6 3
arg_in: 1 buffer char[8] repeat 0
arg_out: 1 buffer char[8] 1 -1 -6 3 1 -1 -6 3
!*/

kernel void k(global const char4 *in0, global char4 *out0) {
  uint item = get_global_id(0);
  local char4 s0[7];
  char4 v0 = in0[item];
  (&s0[0u])[(uint)get_local_id(0)] = (char4)((char)0);
  barrier(CLK_LOCAL_MEM_FENCE);
  v0 ^= s0[0u];
  barrier(CLK_LOCAL_MEM_FENCE);
  (&s0[0u])[(uint)get_local_id(0)] = v0;
  barrier(CLK_LOCAL_MEM_FENCE);
  out0[item] = (&s0[0u])[1u];
}
