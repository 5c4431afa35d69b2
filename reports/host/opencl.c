/* ---- OpenCL ---- */

#define MAX_DEVICES 64

static void describe(cl_platform_id platform, cl_device_id device, struct candidate *candidate) {
    char name[512] = "", version[512] = "", driver[512] = "";
    cl_device_type type = 0;
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver - 1, driver, NULL);
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof candidate->device - 1, candidate->device, NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    snprintf(candidate->driver, sizeof candidate->driver, "%s %s (%s)", name, driver, version);
    candidate->gpu = (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU);
}

static cl_device_id find_device(const char *name) {
    static struct candidate candidates[MAX_DEVICES];
    cl_platform_id platforms[MAX_DEVICES];
    cl_device_id devices[MAX_DEVICES];
    cl_uint platform_count = 0, count = 0;
    clGetPlatformIDs(MAX_DEVICES, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MAX_DEVICES; i++) {
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES - count, devices + count, &found)) continue;
        for (; found && count < MAX_DEVICES; found--, count++)
            describe(platforms[i], devices[count], &candidates[count]);
    }
    return devices[choose(candidates, count, name)];
}

#ifdef INPUT_IS_IL
/* From OpenCL 2.1, which is newer than what the headers were asked for. */
cl_program clCreateProgramWithIL(cl_context, const void *, size_t, cl_int *);
#endif

static cl_program create_program(cl_context context, cl_device_id device, cl_int *error) {
#ifdef INPUT_FILE
    FILE *file = fopen(INPUT_FILE, "rb");
    if (!file || fseek(file, 0, SEEK_END)) finish(CANNOT_TRY, "unsupported", "cannot read " INPUT_FILE);
    size_t size = (size_t)ftell(file);
    char *bytes = allocate(size);
    const char *text = bytes;
    rewind(file);
    size = fread(bytes, 1, size, file);
#else
    const char *text = (const char *)source;
    size_t size = sizeof source - 1;
#endif
    (void)device;
#if defined INPUT_IS_IL
    return clCreateProgramWithIL(context, text, size, error);
#elif defined INPUT_IS_BINARY
    return clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&text, NULL, error);
#else
    return clCreateProgramWithSource(context, 1, &text, &size, error);
#endif
}

static cl_program build(cl_context context, cl_device_id device) {
    size_t log_size = 0;
    cl_int error;
    cl_program program = create_program(context, device, &error);
    char *log;
    require(error, "clCreateProgram", CANNOT_TRY);
    printf("options: %s\nstage: build\n", test.options);
    error = clBuildProgram(program, 1, &device, test.options, NULL, NULL);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &log_size);
    log = allocate(log_size);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log_size, log, NULL);
    printf("--- build log ---\n%s%s--- end of build log ---\n", log, *log && log[strlen(log) - 1] != '\n' ? "\n" : "");
    if (test.goal == MUST_DIAGNOSE || test.goal == MUST_REFUSE) {
        int warned = holds(log, "warning", 7) || holds(log, "error", 5);
        if (error) finish(RIGHT, "pass", "the invalid kernel was refused");
        if (warned && test.goal == MUST_DIAGNOSE) finish(RIGHT, "pass", "the invalid kernel drew a message");
        finish(WRONG, "accepts-invalid", warned ? "expected an error" : "expected a message, and there is none");
    }
    require(error, "clBuildProgram", test.may_refuse ? RIGHT : WRONG);
    free(log);
    return program;
}

/* Some drivers generate no code until they are asked for kernels or a binary. */
static void generate_code(cl_program program) {
    cl_uint count = 0;
    size_t size;
    REQUIRE(clCreateKernelsInProgram(program, 0, NULL, &count));
    if (count) REQUIRE(clCreateKernelsInProgram(program, count, allocate(count * sizeof(cl_kernel)), NULL));
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
}

static cl_kernel create_kernel(cl_program program) {
    cl_kernel kernel;
    cl_int error;
    if (test.entry) kernel = clCreateKernel(program, test.entry, &error);
    else error = clCreateKernelsInProgram(program, 1, &kernel, NULL);
    require(error, "clCreateKernel", WRONG);
    return kernel;
}

static void run(cl_context context, cl_device_id device, cl_kernel kernel) {
    cl_mem buffers[sizeof args / sizeof *args];
    int has_offset = test.offset[0] || test.offset[1] || test.offset[2];
    cl_int error;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
    require(error, "clCreateCommandQueue", CANNOT_TRY);
    for (cl_uint i = 0; args[i].name; i++) {
        if (args[i].kind == BUFFER) {
            buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, args[i].size,
                                        args[i].data, &error);
            require(error, "clCreateBuffer", CANNOT_TRY);
            REQUIRE(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
#ifdef IMAGES
        } else if (args[i].kind == IMAGE) {
            buffers[i] = create_image(context, &args[i]);
            REQUIRE(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
#endif
#ifdef PRINTS
        } else if (args[i].kind == PRINTED) {
            capture_stdout();
#endif
        } else {
            REQUIRE(clSetKernelArg(kernel, i, args[i].size, args[i].data));
        }
    }
    REQUIRE(clEnqueueNDRangeKernel(queue, kernel, test.dimensions, has_offset ? test.offset : NULL, test.global,
                                   test.local[0] ? test.local : NULL, 0, NULL, NULL));
    REQUIRE(clFinish(queue));
    for (cl_uint i = 0; args[i].name; i++) {
        if (args[i].kind == BUFFER)
            REQUIRE(clEnqueueReadBuffer(queue, buffers[i], CL_TRUE, 0, args[i].size, args[i].data, 0, NULL, NULL));
#ifdef IMAGES
        if (args[i].kind == IMAGE) read_image(queue, buffers[i], &args[i]);
#endif
#ifdef PRINTS
        if (args[i].kind == PRINTED) read_printed(&args[i]);
#endif
    }
}

#ifdef EXTENSIONS
static void require_extensions(cl_device_id device) {
    static const char *const needed[] = {EXTENSIONS};
    size_t size = 0;
    char *offered;
    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
    offered = allocate(size);
    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, size, offered, NULL);
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        if (!strstr(offered, needed[i])) finish(CANNOT_TRY, "unsupported", needed[i]);
    free(offered);
}
#endif

int main(int argc, char **argv) {
    cl_device_id device;
    cl_context context;
    cl_program program;
    cl_kernel kernel;
    cl_int error;
    begin();
#ifdef OPENCL_FUNCTIONS
    if (!load_opencl()) finish(CANNOT_TRY, "unsupported", "no OpenCL library is installed");
#endif
    device = find_device(argc > 1 ? argv[1] : NULL);
#ifdef EXTENSIONS
    require_extensions(device);
#endif
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    require(error, "clCreateContext", CANNOT_TRY);
    program = build(context, device);
    puts("stage: link");
    if (test.goal == MUST_BUILD) {
        generate_code(program);
        finish(RIGHT, "pass", "the kernel was built");
    }
    kernel = create_kernel(program);
    puts("stage: run");
    run(context, device, kernel);
    check_results();
}
