/*!
# rusticl: a plain assignment: dies: Definition size does not match operand sizes
[config]
name: warpsmith-294feafa1a
# The tester adds a -cl-std of its own unless it sees those letters.
build_options: -DNO_ADDED=-cl-std
kernel_name: k
!*/

kernel void k(global const ulong16 *in0, global ulong16 *out0) {
  out0[0] = (ulong16)(0xf7fffffffffffffful, 0xe9a3db82b382649bul, 0xffffffffffffff80ul, 0x7ffffffffffffffeul, 0x80000000ul, 0x7ffffffffffffffful, 0xc9648fb2cbbe86baul, 0x34e2995d54dde222ul, 0xa1e80726ae40ul, 0x7ffffffffffffffeul, 1ul, 0x8000000000000000ul, 0x2001e1ul, 0x61a5289d39a1f7eaul, 0x372709b19d8ef6e2ul, 0xff80000000000000ul) + in0[0];
}
