#pragma OPENCL EXTENSION all : enable
