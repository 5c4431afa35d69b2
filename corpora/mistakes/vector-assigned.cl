kernel void k(global float4 *a, global float2 *b) {
  a[0] = b[0]; // <- vector-width-mismatch
}
