/* The host that C-Vise's tests use: host KERNEL OPTIONS build|run
 *
 * Builds KERNEL on the first device, and prints the log. With `run`, gives kernel `k` an input and an
 * output buffer and prints 16 outputs. Exits with 0 if all that worked. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

enum { LENGTH = 64, ITEMS = 16, GROUP = 8 };
static char text[1 << 20];

static int run(cl_context context, cl_device_id device, cl_kernel kernel) {
  cl_uint values[2][LENGTH] = {{0}};
  for (cl_uint i = 0; i < LENGTH; i++) values[0][i] = i;
  cl_mem buffers[2];
  for (cl_uint i = 0; i < 2; i++) {
    buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values[i], values[i], NULL);
    if (clSetKernelArg(kernel, i, sizeof buffers[i], &buffers[i])) return 1;
  }
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  size_t items = ITEMS, group = GROUP;
  if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL)) return 1;
  if (clEnqueueReadBuffer(queue, buffers[1], CL_TRUE, 0, sizeof values[1], values[1], 0, NULL, NULL)) return 1;
  for (int i = 0; i < ITEMS; i++) printf("%s%u", i ? ", " : "", values[1][i]);
  return 0;
}

int main(int argc, char **argv) {
  FILE *file = argc == 4 ? fopen(argv[1], "rb") : NULL;
  if (!file || !fread(text, 1, sizeof text - 1, file)) return 2;
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 2;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  const char *source = text;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  cl_int refused = clBuildProgram(program, 1, &device, argv[2], NULL, NULL);
  if (!clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL)) fputs(text, stderr);
  if (refused) return 1;
  cl_kernel kernel = NULL;
  clCreateKernelsInProgram(program, 1, &kernel, NULL);
  return strcmp(argv[3], "run") ? 0 : !kernel || run(context, device, kernel);
}
