#pragma OPENCL EXTENSION cl_acme_wide_loads : enable // <- missing-extension
kernel void k(global int *out) { out[0] = 1; }
