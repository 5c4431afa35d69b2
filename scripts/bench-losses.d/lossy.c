// Makes a real OpenCL driver lose its context as a GPU's does. Link it against the driver's library,
// and declare the result as an `icd` with `hardware = true`.
//
//   LOSE_ON=WORD                a launch fails if the kernel's source holds the word
//   LOSE_EVERY=N LOSE_CLOCK=F   the first launch in each N seconds fails; the file F keeps the time
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static cl_icd_dispatch real;
static int is_doomed;

static int holds_the_word(cl_kernel kernel) {
    const char *word = getenv("LOSE_ON");
    cl_program program;
    size_t size;
    if (!word || real.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL) ||
        real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size))
        return 0;
    char *source = calloc(size + 1, 1);
    real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
    int holds = strstr(source, word) != NULL;
    free(source);
    return holds;
}

static int is_due(void) {
    const char *period = getenv("LOSE_EVERY"), *clock = getenv("LOSE_CLOCK");
    struct stat last;
    if (!period || !clock || stat(clock, &last) || time(NULL) - last.st_mtime < atol(period))
        return 0;
    return utimensat(AT_FDCWD, clock, NULL, 0) == 0;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint count, const cl_event *after,
                     cl_event *event) {
    is_doomed = holds_the_word(kernel) || is_due();
    return real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, after, event);
}

// A launch that fails as it is enqueued would be the compiler's failure, and no loss.
static cl_int finish(cl_command_queue queue) {
    if (is_doomed)
        abort();
    return real.clFinish(queue);
}

// Every object of a driver begins with a pointer to the same table of its functions.
__attribute__((constructor)) static void intercept(void) {
    clIcdGetPlatformIDsKHR_fn platforms = clGetExtensionFunctionAddress("clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    if (platforms(1, &platform, NULL))
        abort();
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), start = (size_t)table / page * page;
    size_t end = (size_t)&table->clEnqueueTask;
    memcpy(&real, table, end - (size_t)table);
    if (mprotect((void *)start, end - start, PROT_READ | PROT_WRITE))
        abort();
    table->clFinish = finish;
    table->clEnqueueNDRangeKernel = launch;
}
