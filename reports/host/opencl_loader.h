/* ---- As much of OpenCL as is used below, loaded at run time so that no SDK is needed ---- */

#ifdef _WIN32
#define CL_API_CALL __stdcall
#else
#define CL_API_CALL
#include <dlfcn.h>
#endif

typedef int32_t cl_int;
typedef uint32_t cl_uint;
typedef uint64_t cl_device_type;
typedef void *cl_platform_id, *cl_device_id, *cl_context, *cl_command_queue, *cl_program, *cl_kernel, *cl_mem;

enum {
    CL_SUCCESS = 0, CL_TRUE = 1,
    CL_DEVICE_TYPE_CPU = 2, CL_DEVICE_TYPE_GPU = 4, CL_MEM_READ_WRITE = 1, CL_MEM_COPY_HOST_PTR = 32,
    CL_PLATFORM_VERSION = 0x901, CL_PLATFORM_NAME = 0x902,
    CL_DEVICE_TYPE = 0x1000, CL_DEVICE_NAME = 0x102b, CL_DRIVER_VERSION = 0x102d, CL_DEVICE_EXTENSIONS = 0x1030,
    CL_PROGRAM_BINARY_SIZES = 0x1165, CL_PROGRAM_BUILD_LOG = 0x1183
};
enum {
    CL_R = 0x10b0, CL_RGBA = 0x10b5, CL_SIGNED_INT8 = 0x10d7, CL_SIGNED_INT16, CL_SIGNED_INT32, CL_UNSIGNED_INT8,
    CL_UNSIGNED_INT16, CL_UNSIGNED_INT32, CL_FLOAT = 0x10de, CL_MEM_OBJECT_IMAGE2D = 0x10f1
};
typedef struct { cl_uint image_channel_order, image_channel_data_type; } cl_image_format;
typedef struct {
    cl_uint image_type;
    size_t image_width, image_height, image_depth, image_array_size, image_row_pitch, image_slice_pitch;
    cl_uint num_mip_levels, num_samples;
    cl_mem buffer;
} cl_image_desc;
#define CL_DEVICE_TYPE_ALL 0xffffffffu

#define OPENCL_FUNCTIONS(X) \
    X(cl_int, clGetPlatformIDs, (cl_uint, cl_platform_id *, cl_uint *)) \
    X(cl_int, clGetPlatformInfo, (cl_platform_id, cl_uint, size_t, void *, size_t *)) \
    X(cl_int, clGetDeviceIDs, (cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *)) \
    X(cl_int, clGetDeviceInfo, (cl_device_id, cl_uint, size_t, void *, size_t *)) \
    X(cl_context, clCreateContext, (const intptr_t *, cl_uint, const cl_device_id *, void *, void *, cl_int *)) \
    X(cl_command_queue, clCreateCommandQueue, (cl_context, cl_device_id, uint64_t, cl_int *)) \
    X(cl_program, clCreateProgramWithSource, (cl_context, cl_uint, const char **, const size_t *, cl_int *)) \
    X(cl_int, clBuildProgram, (cl_program, cl_uint, const cl_device_id *, const char *, void *, void *)) \
    X(cl_int, clGetProgramBuildInfo, (cl_program, cl_device_id, cl_uint, size_t, void *, size_t *)) \
    X(cl_int, clGetProgramInfo, (cl_program, cl_uint, size_t, void *, size_t *)) \
    X(cl_kernel, clCreateKernel, (cl_program, const char *, cl_int *)) \
    X(cl_int, clCreateKernelsInProgram, (cl_program, cl_uint, cl_kernel *, cl_uint *)) \
    X(cl_mem, clCreateBuffer, (cl_context, uint64_t, size_t, void *, cl_int *)) \
    X(cl_int, clSetKernelArg, (cl_kernel, cl_uint, size_t, const void *)) \
    X(cl_int, clEnqueueNDRangeKernel, (cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *, \
                                       const size_t *, cl_uint, const void *, void *)) \
    X(cl_int, clEnqueueReadBuffer, (cl_command_queue, cl_mem, cl_uint, size_t, size_t, void *, cl_uint, \
                                    const void *, void *)) \
    X(cl_mem, clCreateImage, (cl_context, uint64_t, const cl_image_format *, const cl_image_desc *, void *, cl_int *)) \
    X(cl_int, clEnqueueReadImage, (cl_command_queue, cl_mem, cl_uint, const size_t *, const size_t *, size_t, size_t, \
                                   void *, cl_uint, const void *, void *)) \
    X(cl_int, clFinish, (cl_command_queue))

#define DECLARE(result, name, parameters) static result (CL_API_CALL *name) parameters;
OPENCL_FUNCTIONS(DECLARE)

#ifdef _WIN32
#define OPEN_LIBRARY() LoadLibraryA("OpenCL.dll")
#define FIND(result, name, parameters) found &= (*(FARPROC *)&name = GetProcAddress(library, #name)) != NULL;
#else
#ifdef __APPLE__
#define OPEN_LIBRARY() dlopen("/System/Library/Frameworks/OpenCL.framework/OpenCL", RTLD_NOW)
#elif defined __ANDROID__
#define OPEN_LIBRARY() dlopen("libOpenCL.so", RTLD_NOW)
#else
#define OPEN_LIBRARY() dlopen("libOpenCL.so.1", RTLD_NOW)
#endif
#define FIND(result, name, parameters) found &= (*(void **)&name = dlsym(library, #name)) != NULL;
#endif

static int load_opencl(void) {
    void *library = OPEN_LIBRARY();
    int found = 1;
    if (!library) return 0;
    OPENCL_FUNCTIONS(FIND)
    return found;
}
