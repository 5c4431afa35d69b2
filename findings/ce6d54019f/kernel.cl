kernel void k(global const uchar *in0, global uchar4 *out0) {
  local uchar4 s0[32];
  local uchar s1[17];
  s0[0u] = (uchar4)((uchar)0);
  barrier(CLK_LOCAL_MEM_FENCE);
  { event_t done = async_work_group_copy(&out0[0u], &s0[0u], 1, 0); wait_group_events(1, &done); }
  { event_t done = async_work_group_copy(&s1[0u], &in0[0u], 1, 0); wait_group_events(1, &done); }
}
