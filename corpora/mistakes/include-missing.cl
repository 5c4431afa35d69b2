#include "nowhere.h" // <- missing-include
kernel void k(global int *out) { out[0] = 1; }
