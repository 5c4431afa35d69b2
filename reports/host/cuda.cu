/* ---- CUDA ---- */

#define MAX_DEVICES 64

static void require_cuda(cudaError_t error, const char *call, int status) {
    char detail[120];
    if (error == cudaSuccess) return;
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion) status = CANNOT_TRY;
    snprintf(detail, sizeof detail, "%.*s gave %s", (int)strcspn(call, "("), call, cudaGetErrorName(error));
    finish(status, status == CANNOT_TRY ? "unsupported" : "crash", detail);
}
#define CUDA_REQUIRE(call) require_cuda(call, #call, WRONG)
#define CUDA_SET_UP(call) require_cuda(call, #call, CANNOT_TRY)

static int find_device(const char *name) {
    static struct candidate candidates[MAX_DEVICES];
    int count = 0, version = 0, i;
    CUDA_SET_UP(cudaGetDeviceCount(&count));
    CUDA_SET_UP(cudaDriverGetVersion(&version));
    for (i = 0; i < count && i < MAX_DEVICES; i++) {
        cudaDeviceProp device;
        CUDA_SET_UP(cudaGetDeviceProperties(&device, i));
        snprintf(candidates[i].device, sizeof candidates[i].device, "%s", device.name);
        snprintf(candidates[i].driver, sizeof candidates[i].driver, "NVIDIA (CUDA %d.%d, sm_%d%d), nvcc %d.%d.%d",
                 version / 1000, version % 1000 / 10, device.major, device.minor,
                 __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, __CUDACC_VER_BUILD__);
        candidates[i].gpu = 1;
    }
    return (int)choose(candidates, (size_t)i, name);
}

/* The kernel above; or that of the file of PTX or the cubin that REPRO_MODULE names. */
static const void *find_kernel(void) {
    const char *file = getenv("REPRO_MODULE");
    if (!file) return (const void *)::KERNEL;
#if CUDART_VERSION >= 12080
    cudaLibrary_t library;
    cudaKernel_t kernel;
    CUDA_SET_UP(cudaLibraryLoadFromFile(&library, file, NULL, NULL, 0, NULL, NULL, 0));
    CUDA_SET_UP(cudaLibraryGetKernel(&kernel, library, KERNEL_SYMBOL));
    return (const void *)kernel;
#else
    finish(CANNOT_TRY, "unsupported", "REPRO_MODULE needs CUDA 12.8");
    return NULL;
#endif
}

static void run(const void *kernel) {
    void *buffers[sizeof args / sizeof *args], *parameters[sizeof args / sizeof *args];
    size_t count = 0, shared = 0, i;
    dim3 block(test.local[0], test.local[1], test.local[2]);
    dim3 grid(test.global[0] / block.x, test.global[1] / block.y, test.global[2] / block.z);
    for (i = 0; args[i].name; i++) {
        if (args[i].kind == BUFFER) {
            CUDA_SET_UP(cudaMalloc(&buffers[i], args[i].size));
            CUDA_SET_UP(cudaMemcpy(buffers[i], args[i].data, args[i].size, cudaMemcpyHostToDevice));
        }
        if (args[i].kind == LOCAL_MEMORY) shared += args[i].size;
        else parameters[count++] = args[i].kind == BUFFER ? &buffers[i] : args[i].data;
    }
    if (shared > 48 << 10)
        CUDA_SET_UP(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)shared));
    CUDA_SET_UP(cudaLaunchKernel(kernel, grid, block, parameters, shared, 0));
    CUDA_REQUIRE(cudaDeviceSynchronize());
    for (i = 0; args[i].name; i++)
        if (args[i].kind == BUFFER)
            CUDA_REQUIRE(cudaMemcpy(args[i].data, buffers[i], args[i].size, cudaMemcpyDeviceToHost));
}

static void try_kernel(const char *device) {
    begin();
    CUDA_SET_UP(cudaSetDevice(find_device(device)));
    puts("stage: run");
    run(find_kernel());
    check_results();
}
