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
