kernel void k(global float2 *a) {
  a[0].x = a[1].z; // <- invalid-swizzle
}
