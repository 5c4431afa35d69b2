kernel void k(global float4 *a, global int2 *b) {
  a[0].x = dot(a[1], b[0]); // <- no-matching-overload
}
