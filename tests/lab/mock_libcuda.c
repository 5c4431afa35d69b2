/* Stands in for the CUDA driver. It is built against NVIDIA's own cuda.h, so each function has the name and
   the signature of the real one. Its one device is an H100, on which every kernel is
   `k(int *out, int value) { out[0] = value + threads + dynamic shared bytes; }`, or faults if `value` is -1.
   Each launch is noted in the file that MOCK_LAUNCHES names. */
#include <cuda.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static CUresult sticky;
static CUcontext current;
static int context, module, function;

#define IN_CONTEXT if (sticky || !current) return sticky ? sticky : CUDA_ERROR_INVALID_CONTEXT

CUresult cuInit(unsigned flags) { return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int *version) { return *version = 13000, CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = 1, CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) { return memset(uuid, 0xab, sizeof *uuid), CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *made, CUdevice device) { return *made = (CUcontext)&context, CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext given) { return current = given, CUDA_SUCCESS; }
CUresult cuCtxSynchronize(void) { return sticky; }
CUresult cuModuleUnload(CUmodule given) { return sticky; }
CUresult cuFuncSetAttribute(CUfunction given, CUfunction_attribute attribute, int value) { return sticky; }
CUresult cuMemFree(CUdeviceptr address) { return free((void *)address), sticky; }

CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : NULL;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
    return snprintf(name, length, "NVIDIA H100 80GB HBM3"), CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return *value = 9, CUDA_SUCCESS;
    if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return *value = 0, CUDA_SUCCESS;
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuModuleLoadDataEx(CUmodule *made, const void *image, unsigned count, CUjit_option *options, void **values) {
    IN_CONTEXT;
    if (count != 2 || options[0] != CU_JIT_ERROR_LOG_BUFFER || options[1] != CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    memset(values[0], 0, (uintptr_t)values[1]);
    if (memcmp(image, "\177ELF", 4)) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    return *made = (CUmodule)&module, CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *made, CUmodule given, const char *name) {
    IN_CONTEXT;
    *made = (CUfunction)&function;
    return strcmp(name, "k") && strcmp(name, "_Z1kPii") ? CUDA_ERROR_NOT_FOUND : CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction given, size_t index, size_t *offset, size_t *size) {
    *offset = 8 * index, *size = index ? 4 : 8;
    return index < 2 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
    IN_CONTEXT;
    return *address = (CUdeviceptr)malloc(size), CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
    IN_CONTEXT;
    return memcpy((void *)to, from, size), CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) {
    IN_CONTEXT;
    return memcpy(to, (void *)from, size), CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction given, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                        unsigned depth, unsigned shared, CUstream stream, void **parameters, void **extra) {
    FILE *launches;
    int *out, value;
    IN_CONTEXT;
    launches = fopen(getenv("MOCK_LAUNCHES"), "a");
    fprintf(launches, "%ux%ux%u blocks of %ux%ux%u\n", x, y, z, width, height, depth);
    fclose(launches);
    memcpy(&out, parameters[0], sizeof out);
    memcpy(&value, parameters[1], sizeof value);
    if (value == -1) sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
    else out[0] = (int)(value + x * y * z * width * height * depth + shared);
    return CUDA_SUCCESS;
}
