/* nvidia-vulkan: x + y on int with a loop: SIGSEGV in libnvidia-glvkspirv.so

       cc repro.c -lvulkan -o repro
       VK_DRIVER_FILES=/usr/local/nvidia/share/vulkan/icd.d/nvidia_icd.json ./repro

   `./repro NAME` picks a device by words of its name or its driver's. Exit status 0: the driver is
   right; 2: it could not be tried; else it is wrong. REPRO_SECONDS=0 lifts the time limit.
   If the system does not list the driver, set VK_DRIVER_FILES=/usr/local/nvidia/share/vulkan/icd.d/nvidia_icd.json
 */

#define _POSIX_C_SOURCE 200809L
#include <ctype.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>
#endif

/* Floats are given as their bit patterns, so that no host compiler rounds them. */
enum type { I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64 };

struct arg {
    const char *name;
    enum { BUFFER, BY_VALUE, LOCAL_MEMORY, IMAGE, ADDRESS, PRINTED } kind;
    enum type type;
    void *data;
    size_t size;
    unsigned scalars; /* in one element, which may be a vector or a struct */
    unsigned descriptor, set, binding, element; /* Vulkan */
    unsigned width, height, format;             /* of an image */
};

/* `count` scalars from byte `offset` of an arg, the first of which is its scalar number `index`.
   Each must equal its `low`; or, given `high`, lie between the two; or, given `nan`, be a NaN. */
struct check {
    size_t arg, index, offset, count;
    enum type type;
    const void *low, *high;
    int nan;
};

struct test {
    enum { MUST_RUN, MUST_BUILD, MUST_DIAGNOSE, MUST_REFUSE } goal;
    const char *options, *entry;
    unsigned dimensions;
    size_t global[3], local[3], offset[3];
    struct { const char *driver, *device, *version; } culprit;
    int may_refuse;  /* the kernel is not known to be valid: refusing it is right, dying is not */
    int safe_on_gpu; /* if not, a GPU runs the kernel only when it is asked for by name */
    int may_stray;   /* the kernel is not known to stay within its buffers */
    int bundle;      /* print the outputs, and prefer a GPU */
    unsigned seconds;
};

#include <vulkan/vulkan.h>

#ifndef VK_KHR_cooperative_matrix /* headers before 1.3.255 */
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR ((VkStructureType)1000506000)
#define VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR ((VkStructureType)1000506001)
typedef struct {
    VkStructureType sType;
    void *pNext;
    VkBool32 cooperativeMatrix, cooperativeMatrixRobustBufferAccess;
} VkPhysicalDeviceCooperativeMatrixFeaturesKHR;
typedef struct {
    VkStructureType sType;
    void *pNext;
    uint32_t MSize, NSize, KSize, AType, BType, CType, ResultType;
    VkBool32 saturatingAccumulation;
    uint32_t scope;
} VkCooperativeMatrixPropertiesKHR;
#endif

/* A cooperative-matrix shape of subgroup scope. Types are values of VkComponentTypeKHR. */
struct shape { uint32_t m, n, k, a, b, c, result, saturating; };

struct shader {
    uint32_t api_version;
    VkSubgroupFeatureFlags subgroup_operations;
    int full_subgroups;
    uint32_t subgroup_size; /* zero for any */
    const struct shape *shapes;
    size_t shape_count;
    VkSpecializationInfo specialization;
    uint8_t *push_constants;
    uint32_t push_constant_size;
};

/* ---- The case ---- */

/* Compiled from:

   #version 450
   #extension GL_EXT_control_flow_attributes : require
   #extension GL_EXT_shader_explicit_arithmetic_types : require
   layout(local_size_x = 1) in;
   layout(std430, binding = 0) readonly buffer B0 { uint in0; };
   layout(std430, binding = 1) readonly buffer B1 { int8_t in1; };
   layout(std430, binding = 2) buffer B2 { uint out0; };
   void main() {
     bool v0 = 0u >= in0;
     bool v1 = false;
     for (int i0 = 0; i0 < 9; i0 += 1) {
       [[unroll]]
       for (int8_t i1 = int8_t(0); i1 < in1; i1 += int8_t(1)) {
         v1 = v0;
       }
     }
     out0 = uint(v1);
   }
 */
static const uint32_t spirv[] = {
    0x07230203, 0x00010300, 0x000d000b, 0x00000048, 0x00000000, 0x00020011, 0x00000001, 0x00020011,
    0x00000027, 0x00020011, 0x00001160, 0x0007000a, 0x5f565053, 0x5f52484b, 0x74696238, 0x6f74735f,
    0x65676172, 0x00000000, 0x0006000b, 0x00000001, 0x4c534c47, 0x6474732e, 0x3035342e, 0x00000000,
    0x0003000e, 0x00000000, 0x00000001, 0x0005000f, 0x00000005, 0x00000004, 0x6e69616d, 0x00000000,
    0x00060010, 0x00000004, 0x00000011, 0x00000001, 0x00000001, 0x00000001, 0x00030047, 0x0000000b,
    0x00000002, 0x00040048, 0x0000000b, 0x00000000, 0x00000018, 0x00050048, 0x0000000b, 0x00000000,
    0x00000023, 0x00000000, 0x00030047, 0x0000000d, 0x00000018, 0x00040047, 0x0000000d, 0x00000021,
    0x00000000, 0x00040047, 0x0000000d, 0x00000022, 0x00000000, 0x00030047, 0x0000002a, 0x00000002,
    0x00040048, 0x0000002a, 0x00000000, 0x00000018, 0x00050048, 0x0000002a, 0x00000000, 0x00000023,
    0x00000000, 0x00030047, 0x0000002c, 0x00000018, 0x00040047, 0x0000002c, 0x00000021, 0x00000001,
    0x00040047, 0x0000002c, 0x00000022, 0x00000000, 0x00030047, 0x00000038, 0x00000002, 0x00050048,
    0x00000038, 0x00000000, 0x00000023, 0x00000000, 0x00040047, 0x0000003a, 0x00000021, 0x00000002,
    0x00040047, 0x0000003a, 0x00000022, 0x00000000, 0x00040047, 0x00000040, 0x0000000b, 0x00000019,
    0x00020013, 0x00000002, 0x00030021, 0x00000003, 0x00000002, 0x00020014, 0x00000006, 0x00040015,
    0x00000009, 0x00000020, 0x00000000, 0x0004002b, 0x00000009, 0x0000000a, 0x00000000, 0x0003001e,
    0x0000000b, 0x00000009, 0x00040020, 0x0000000c, 0x0000000c, 0x0000000b, 0x0004003b, 0x0000000c,
    0x0000000d, 0x0000000c, 0x00040015, 0x0000000e, 0x00000020, 0x00000001, 0x0004002b, 0x0000000e,
    0x0000000f, 0x00000000, 0x00040020, 0x00000010, 0x0000000c, 0x00000009, 0x0003002a, 0x00000006,
    0x00000015, 0x0004002b, 0x0000000e, 0x0000001e, 0x00000009, 0x00040015, 0x00000020, 0x00000008,
    0x00000001, 0x0004002b, 0x00000020, 0x00000023, 0x00000000, 0x0003001e, 0x0000002a, 0x00000020,
    0x00040020, 0x0000002b, 0x0000000c, 0x0000002a, 0x0004003b, 0x0000002b, 0x0000002c, 0x0000000c,
    0x00040020, 0x0000002d, 0x0000000c, 0x00000020, 0x0004002b, 0x00000020, 0x00000032, 0x00000001,
    0x0004002b, 0x0000000e, 0x00000035, 0x00000001, 0x0003001e, 0x00000038, 0x00000009, 0x00040020,
    0x00000039, 0x0000000c, 0x00000038, 0x0004003b, 0x00000039, 0x0000003a, 0x0000000c, 0x0004002b,
    0x00000009, 0x0000003c, 0x00000001, 0x00040017, 0x0000003f, 0x00000009, 0x00000003, 0x0006002c,
    0x0000003f, 0x00000040, 0x0000003c, 0x0000003c, 0x0000003c, 0x00050036, 0x00000002, 0x00000004,
    0x00000000, 0x00000003, 0x000200f8, 0x00000005, 0x00050041, 0x00000010, 0x00000011, 0x0000000d,
    0x0000000f, 0x0004003d, 0x00000009, 0x00000012, 0x00000011, 0x000500ae, 0x00000006, 0x00000013,
    0x0000000a, 0x00000012, 0x000200f9, 0x00000018, 0x000200f8, 0x00000018, 0x000700f5, 0x00000006,
    0x00000042, 0x00000015, 0x00000005, 0x00000047, 0x0000001b, 0x000700f5, 0x0000000e, 0x00000041,
    0x0000000f, 0x00000005, 0x00000037, 0x0000001b, 0x000500b1, 0x00000006, 0x0000001f, 0x00000041,
    0x0000001e, 0x000400f6, 0x0000001a, 0x0000001b, 0x00000000, 0x000400fa, 0x0000001f, 0x00000019,
    0x0000001a, 0x000200f8, 0x00000019, 0x000200f9, 0x00000024, 0x000200f8, 0x00000024, 0x000700f5,
    0x00000020, 0x00000043, 0x00000023, 0x00000019, 0x00000034, 0x00000025, 0x000700f5, 0x00000006,
    0x00000047, 0x00000042, 0x00000019, 0x00000013, 0x00000025, 0x00050041, 0x0000002d, 0x0000002e,
    0x0000002c, 0x0000000f, 0x0004003d, 0x00000020, 0x0000002f, 0x0000002e, 0x000500b1, 0x00000006,
    0x00000030, 0x00000043, 0x0000002f, 0x000400f6, 0x00000026, 0x00000025, 0x00000001, 0x000400fa,
    0x00000030, 0x00000025, 0x00000026, 0x000200f8, 0x00000025, 0x00050080, 0x00000020, 0x00000034,
    0x00000043, 0x00000032, 0x000200f9, 0x00000024, 0x000200f8, 0x00000026, 0x000200f9, 0x0000001b,
    0x000200f8, 0x0000001b, 0x00050080, 0x0000000e, 0x00000037, 0x00000041, 0x00000035, 0x000200f9,
    0x00000018, 0x000200f8, 0x0000001a, 0x000600a9, 0x00000009, 0x0000003d, 0x00000042, 0x0000003c,
    0x0000000a, 0x00050041, 0x00000010, 0x0000003e, 0x0000003a, 0x0000000f, 0x0003003e, 0x0000003e,
    0x0000003d, 0x000100fd, 0x00010038,
};


static void fill_inputs(void) {
}

static const struct arg args[] = {
    {.name = "arg0", .binding = 0,
     .descriptor = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {.name = "arg1", .binding = 1,
     .descriptor = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {.name = "arg2", .binding = 2,
     .descriptor = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {0}};

static const struct check checks[] = {
    {0}};

#define SETS 1
#define NEEDED_FEATURES \
    NEED(v12.shaderInt8) \
    NEED(v12.storageBuffer8BitAccess)

static const struct shader shader = {
    .api_version = VK_API_VERSION_1_1};

static const struct test test = {
    .goal = MUST_BUILD,
    .culprit = {"nvidia", "NVIDIA H100 80GB HBM3", "580.178.04"},
    .safe_on_gpu = 1,
    .seconds = 60};

/* ---- Ending, choosing a device and checking results ---- */

enum { RIGHT, WRONG, CANNOT_TRY };

static int finished;

static void finish(int status, const char *result, const char *detail) {
    finished = 1;
    printf(detail ? "result: %s (%s)\n" : "result: %s\n", result, detail);
    exit(status);
}

/* Ends with `status` unless an API call gave zero, which is success in OpenCL and Vulkan alike. */
static void require(int error, const char *call, int status) {
    char detail[80];
    if (!error) return;
    snprintf(detail, sizeof detail, "%.*s gave error %d", (int)strcspn(call, "("), call, error);
    finish(status, status == CANNOT_TRY ? "unsupported" : "rejected", detail);
}
#define REQUIRE(call) require(call, #call, WRONG)
#define SET_UP(call) require(call, #call, CANNOT_TRY)

/* Some compilers call exit() on an internal error, and not always with a failing status. */
static void on_exit_call(void) {
    if (finished) return;
    puts("result: crash (the driver called exit)");
    _Exit(WRONG);
}

#ifdef _WIN32
static DWORD WINAPI watchdog(void *seconds) {
    Sleep(1000 * (DWORD)(uintptr_t)seconds);
    puts("result: hang (out of time)");
    TerminateProcess(GetCurrentProcess(), WRONG);
    return 0;
}
#else
static void watchdog(int signal_number) {
    static const char line[] = "result: hang (out of time)\n";
    (void)signal_number;
    (void)!write(1, line, sizeof line - 1);
    _Exit(WRONG);
}
#endif

static void begin(void) {
    const char *limit = getenv("REPRO_SECONDS");
    unsigned seconds = limit ? (unsigned)atoi(limit) : test.seconds;
    setvbuf(stdout, NULL, _IONBF, 0);
    if (test.bundle) puts("warpsmith bundle 1");
    atexit(on_exit_call);
#ifdef _WIN32
    if (seconds) CreateThread(NULL, 0, watchdog, (void *)(uintptr_t)seconds, 0, NULL);
#else
    signal(SIGALRM, watchdog);
    alarm(seconds);
#endif
    fill_inputs();
}

static void *allocate(size_t size) {
    void *memory = calloc(size + 1, 1);
    if (!memory) finish(CANNOT_TRY, "unsupported", "out of memory");
    return memory;
}

/* Whether `text` holds the first `length` characters of `word`, in either case. */
static int holds(const char *text, const char *word, size_t length) {
    for (; *text; text++) {
        size_t i = 0;
        while (i < length && tolower((unsigned char)text[i]) == tolower((unsigned char)word[i])) i++;
        if (i == length) return 1;
    }
    return 0;
}

struct candidate {
    char driver[2048], device[1024];
    int gpu;
};

/* Zero unless every word of `name` occurs. A word counts double in the driver's description, since
   a CPU device's name also holds its maker's. */
static int score_by_name(const struct candidate *c, const char *name) {
    int score = 1;
    while (*name) {
        size_t length = strcspn(name, " -/");
        if (holds(c->driver, name, length)) score += 2;
        else if (holds(c->device, name, length) || holds(c->gpu ? "gpu" : "cpu", name, length)) score += 1;
        else return 0;
        name += length + (name[length] != 0);
    }
    return score;
}

static int score_as_culprit(const struct candidate *c) {
    if (test.bundle) return 1 + c->gpu;
    return 1 + 4 * holds(c->driver, test.culprit.driver, strlen(test.culprit.driver)) +
           2 * !strcmp(c->device, test.culprit.device) +
           holds(c->driver, test.culprit.version, strlen(test.culprit.version));
}

/* The device that `name` names; else the culprit; else the first. */
static size_t choose(const struct candidate *candidates, size_t count, const char *name) {
    size_t chosen = 0, i;
    int best = 0;
    for (i = 0; i < count; i++) {
        int score = name ? score_by_name(&candidates[i], name) : score_as_culprit(&candidates[i]);
        if (score > best) best = score, chosen = i;
    }
    for (i = 0; i < count; i++)
        if (!best || i != chosen) printf("not chosen: %s; %s\n", candidates[i].device, candidates[i].driver);
    if (!best) finish(CANNOT_TRY, "unsupported", count ? "no device has that name" : "no device");
    printf("device: %s\ndriver: %s\n", candidates[chosen].device, candidates[chosen].driver);
    if (!test.bundle && !holds(candidates[chosen].driver, test.culprit.version, strlen(test.culprit.version)))
        printf("note: the fault was seen on %s %s\n", test.culprit.driver, test.culprit.version);
    if (test.goal == MUST_RUN && candidates[chosen].gpu && !test.safe_on_gpu && !name)
        finish(CANNOT_TRY, "unsupported", "this kernel might hang a GPU: name the device to run it there");
    return chosen;
}

static size_t size_of(enum type type) { return (size_t)1 << (type < F16 ? type % 4 : type - F16 + 1); }

static uint64_t sign_of(enum type type) { return (uint64_t)1 << (8 * size_of(type) - 1); }

static uint64_t load(enum type type, const void *array, size_t index) {
    union { uint8_t u8; uint16_t u16; uint32_t u32; uint64_t u64; } value;
    size_t size = size_of(type);
    memcpy(&value, (const char *)array + index * size, size);
    return size == 1 ? value.u8 : size == 2 ? value.u16 : size == 4 ? value.u32 : value.u64;
}

static int is_nan(enum type type, uint64_t bits) {
    uint64_t infinity = type == F16 ? 0x7c00 : type == F32 ? 0x7f800000 : (uint64_t)0x7ff << 52;
    return type >= F16 && (bits & ~sign_of(type)) > infinity;
}

/* Orders bit patterns as the numbers that they stand for, with -0 just before +0. */
static uint64_t rank(enum type type, uint64_t bits) {
    uint64_t sign = sign_of(type);
    if (type >= F16 && bits & sign) return ~bits & (sign - 1);
    return type >= U8 && type <= U64 ? bits : bits ^ sign;
}

static void print_value(enum type type, uint64_t bits) {
    uint64_t sign = sign_of(type), magnitude = bits & ~sign;
    union { uint32_t bits; float value; } f;
    union { uint64_t bits; double value; } d;
    f.bits = (uint32_t)bits, d.bits = bits;
    if (type == F16) {
        /* As a float, a half's exponent is 112 too low, unless it is all ones. */
        f.bits = (uint32_t)((bits & sign) << 16 | magnitude << 13 | (magnitude >= 0x7c00 ? 0x70000000 : 0));
        f.value *= 0x1p112f;
    }
    if (type == F64) printf("%.17g (0x%016" PRIx64 ")", d.value, bits);
    else if (type >= F16) printf("%.9g (0x%0*" PRIx64 ")", f.value, type == F16 ? 4 : 8, bits);
    else if (type <= I64 && bits & sign) printf("-%" PRIu64, sign - magnitude);
    else printf("%" PRIu64, bits);
}

static int allows(const struct check *check, size_t i, uint64_t bits) {
    enum type type = check->type;
    if (!check->low) return is_nan(type, bits);
    if (!check->high) return bits == load(type, check->low, i);
    if (is_nan(type, bits)) return check->nan;
    return rank(type, load(type, check->low, i)) <= rank(type, bits) &&
           rank(type, bits) <= rank(type, load(type, check->high, i));
}

static void print_comparison(const struct check *check, size_t i, uint64_t actual) {
    const struct arg *arg = &args[check->arg];
    unsigned long index = (unsigned long)(check->index + i);
    printf("%s %s[%lu]", allows(check, i, actual) ? "right" : "wrong", arg->name, index / arg->scalars);
    if (arg->scalars > 1) printf(".s%lu", index % arg->scalars);
    printf(": expected ");
    if (check->low) print_value(check->type, load(check->type, check->low, i));
    if (check->high) printf(" to "), print_value(check->type, load(check->type, check->high, i));
    if (check->nan) printf(check->low ? " or NaN" : "NaN");
    printf(", actual "), print_value(check->type, actual), printf("\n");
}

static void print_output(const struct arg *arg) {
    size_t count = arg->size / size_of(arg->type), i;
    uint32_t hash = 2166136261u;
    printf("output %s:", arg->name);
    for (i = 0; i < count && i < 256; i++) printf(" "), print_value(arg->type, load(arg->type, arg->data, i));
    for (i = 0; i < arg->size; i++) hash = (hash ^ (uint32_t)load(U8, arg->data, i)) * 16777619u;
    if (count > 256) printf(" ... (%lu in all, FNV-1a %08" PRIx32 ")", (unsigned long)count, hash);
    printf("\n");
}

static void check_results(void) {
    unsigned long right = 0, wrong = 0;
    char detail[80];
    for (const struct arg *arg = args; test.bundle && arg->name; arg++)
        if (arg->kind != BY_VALUE && arg->kind != LOCAL_MEMORY) print_output(arg);
    for (const struct check *check = checks; check->count; check++) {
        for (size_t i = 0; i < check->count; i++) {
            uint64_t actual = load(check->type, (char *)args[check->arg].data + check->offset, i);
            if (allows(check, i, actual) ? ++right <= 4 : ++wrong <= 16) print_comparison(check, i, actual);
        }
    }
    snprintf(detail, sizeof detail, "%lu of %lu checked values are wrong", wrong, right + wrong);
    finish(wrong ? WRONG : RIGHT, wrong ? "wrong-value" : "pass", detail);
}

/* ---- A Vulkan device with the features that the shader needs ---- */

#define MAX_DEVICES 64
#define MATRIX_EXTENSION "VK_KHR_cooperative_matrix"
#define ATOMIC_EXTENSION "VK_EXT_shader_atomic_float"

static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static uint32_t queue_family, api_version, required_subgroup_size;

static struct features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrix;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic;
} offered, enabled;

static void describe(VkPhysicalDevice candidate_device, struct candidate *candidate) {
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
    vkGetPhysicalDeviceProperties2(candidate_device, &all);
    snprintf(candidate->device, sizeof candidate->device, "%s", all.properties.deviceName);
    snprintf(candidate->driver, sizeof candidate->driver, "%s %s",
             driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE ? "lavapipe" : driver.driverName, driver.driverInfo);
    candidate->gpu = all.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static void find_device(const char *name) {
    static struct candidate candidates[MAX_DEVICES];
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    SET_UP(vkCreateInstance(&info, NULL, &instance));
    SET_UP(vkEnumeratePhysicalDevices(instance, &count, devices));
    for (uint32_t i = 0; i < count; i++) describe(devices[i], &candidates[i]);
    physical = devices[choose(candidates, count, name)];
}

static void need(int present, const char *what) {
    if (!present) finish(CANNOT_TRY, "unsupported", what);
}

static int has_extension(const char *name) {
    uint32_t count = 0;
    VkExtensionProperties *extensions;
    SET_UP(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL));
    extensions = allocate(count * sizeof *extensions);
    SET_UP(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions));
    while (count && strcmp(extensions[count - 1].extensionName, name)) count--;
    free(extensions);
    return count != 0;
}

static void check_properties(void) {
    VkPhysicalDeviceSubgroupSizeControlProperties control = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroup = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
                                                   .pNext = &control};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroup};
    vkGetPhysicalDeviceProperties2(physical, &all);
    api_version = all.properties.apiVersion;
    need(api_version >= shader.api_version, "the device's Vulkan is too old for this SPIR-V");
    need(!(shader.subgroup_operations & ~subgroup.supportedOperations), "the device lacks a subgroup operation");
    need(!shader.subgroup_size || shader.subgroup_size == subgroup.subgroupSize, "subgroups are of another size");
    if (control.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) required_subgroup_size = subgroup.subgroupSize;
}

static void check_shapes(void) {
    VkResult (VKAPI_PTR *list)(VkPhysicalDevice, uint32_t *, VkCooperativeMatrixPropertiesKHR *);
    VkCooperativeMatrixPropertiesKHR *all;
    PFN_vkVoidFunction found = vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    uint32_t count = 0;
    need(found != NULL, "the loader knows no cooperative matrices");
    memcpy(&list, &found, sizeof list);
    SET_UP(list(physical, &count, NULL));
    all = allocate(count * sizeof *all);
    for (uint32_t i = 0; i < count; i++) all[i].sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR;
    SET_UP(list(physical, &count, all));
    for (const struct shape *wanted = shader.shapes; wanted < shader.shapes + shader.shape_count; wanted++) {
        int present = 0;
        for (const VkCooperativeMatrixPropertiesKHR *p = all; p < all + count; p++) {
            struct shape shape = {p->MSize, p->NSize, p->KSize, p->AType, p->BType, p->CType, p->ResultType,
                                  p->saturatingAccumulation};
            present |= p->scope == 3 /* VK_SCOPE_SUBGROUP_KHR */ && !memcmp(&shape, wanted, sizeof shape);
        }
        need(present, "the device lacks a cooperative-matrix shape");
    }
    free(all);
}

/* Links those of the structures that the device knows. */
static VkPhysicalDeviceFeatures2 *chain(struct features *f) {
    void *next = NULL;
#define LINK(known, member, type) \
    if (known) f->member.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, f->member.pNext = next, next = &f->member
    LINK(has_extension(MATRIX_EXTENSION), matrix, COOPERATIVE_MATRIX_FEATURES_KHR);
    LINK(has_extension(ATOMIC_EXTENSION), atomic, SHADER_ATOMIC_FLOAT_FEATURES_EXT);
    LINK(api_version >= VK_API_VERSION_1_3, v13, VULKAN_1_3_FEATURES);
    LINK(api_version >= VK_API_VERSION_1_2, v12, VULKAN_1_2_FEATURES);
    LINK(api_version >= VK_API_VERSION_1_2, v11, VULKAN_1_1_FEATURES);
    LINK(1, core, FEATURES_2);
    return next;
}

static void find_queue_family(void) {
    VkQueueFamilyProperties families[32];
    uint32_t count = 32;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (queue_family < count && !(families[queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT)) queue_family++;
    need(queue_family < count, "the device has no compute queue");
}

/* Whatever a compute shader can use. Robust access changes its code, so it is on just where it was in the lab. */
static void choose_features(void) {
    struct candidate chosen;
    describe(physical, &chosen);
    vkGetPhysicalDeviceFeatures2(physical, chain(&offered));
#define ON(feature) enabled.feature = offered.feature
    ON(core.features.shaderInt16), ON(core.features.shaderInt64), ON(core.features.shaderFloat64);
    ON(core.features.shaderStorageImageExtendedFormats), ON(core.features.shaderStorageImageReadWithoutFormat);
    ON(core.features.shaderStorageImageWriteWithoutFormat);
    ON(core.features.shaderUniformBufferArrayDynamicIndexing);
    ON(core.features.shaderStorageBufferArrayDynamicIndexing);
    ON(v11.storageBuffer16BitAccess), ON(v11.uniformAndStorageBuffer16BitAccess), ON(v11.storagePushConstant16);
    ON(v11.variablePointersStorageBuffer), ON(v11.variablePointers);
    ON(v12.storageBuffer8BitAccess), ON(v12.uniformAndStorageBuffer8BitAccess), ON(v12.storagePushConstant8);
    ON(v12.shaderInt8), ON(v12.shaderFloat16), ON(v12.shaderBufferInt64Atomics), ON(v12.shaderSharedInt64Atomics);
    ON(v12.scalarBlockLayout), ON(v12.uniformBufferStandardLayout), ON(v12.bufferDeviceAddress);
    ON(v12.shaderSubgroupExtendedTypes), ON(v12.subgroupBroadcastDynamicId);
    ON(v12.vulkanMemoryModel), ON(v12.vulkanMemoryModelDeviceScope);
    ON(v13.subgroupSizeControl), ON(v13.computeFullSubgroups), ON(v13.maintenance4);
    ON(v13.shaderZeroInitializeWorkgroupMemory), ON(v13.shaderIntegerDotProduct), ON(matrix.cooperativeMatrix);
    ON(atomic.shaderBufferFloat32Atomics), ON(atomic.shaderBufferFloat32AtomicAdd);
    ON(atomic.shaderSharedFloat32Atomics), ON(atomic.shaderSharedFloat32AtomicAdd);
    if (chosen.gpu || test.may_stray) ON(core.features.robustBufferAccess), ON(matrix.cooperativeMatrixRobustBufferAccess);
#define NEED(feature) need(enabled.feature, "the device lacks " #feature);
    NEEDED_FEATURES
    if (shader.full_subgroups) NEED(v13.computeFullSubgroups)
}

static void create_device(void) {
    static const float priority = 1;
    const char *extensions[2];
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue, .ppEnabledExtensionNames = extensions};
    check_properties();
    choose_features();
    if (shader.shape_count) check_shapes();
    find_queue_family();
    queue.queueFamilyIndex = queue_family;
    if (has_extension(MATRIX_EXTENSION)) extensions[info.enabledExtensionCount++] = MATRIX_EXTENSION;
    if (has_extension(ATOMIC_EXTENSION)) extensions[info.enabledExtensionCount++] = ATOMIC_EXTENSION;
    info.pNext = chain(&enabled);
    SET_UP(vkCreateDevice(physical, &info, NULL, &device));
}

/* ---- The pipeline and its dispatch ---- */

#define MAX_ARGS (sizeof args / sizeof *args)

static VkDescriptorSetLayout set_layouts[SETS];
static VkPipelineLayout layout;

static void create_layout(void) {
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, shader.push_constant_size};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = SETS, .pSetLayouts = set_layouts,
                                       .pushConstantRangeCount = range.size != 0, .pPushConstantRanges = &range};
    for (unsigned set = 0; set < SETS; set++) {
        VkDescriptorSetLayoutBinding bindings[MAX_ARGS];
        VkDescriptorSetLayoutCreateInfo set_info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                    .pBindings = bindings};
        for (const struct arg *arg = args; arg->name; arg++) {
            VkDescriptorSetLayoutBinding binding = {arg->binding, (VkDescriptorType)arg->descriptor, 1,
                                                    VK_SHADER_STAGE_COMPUTE_BIT, NULL};
            if (arg->set != set || arg->kind == ADDRESS) continue;
            if (arg->element) bindings[set_info.bindingCount - 1].descriptorCount++;
            else bindings[set_info.bindingCount++] = binding;
        }
        SET_UP(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layouts[set]));
    }
    SET_UP(vkCreatePipelineLayout(device, &info, NULL, &layout));
}

static VkShaderModule create_module(void) {
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    VkShaderModule module;
#ifdef SPIRV_FILE
    FILE *file = fopen(SPIRV_FILE, "rb");
    need(file && !fseek(file, 0, SEEK_END), "cannot read " SPIRV_FILE);
    size_t size = (size_t)ftell(file);
    uint32_t *spirv = allocate(size);
    rewind(file);
    info.codeSize = fread(spirv, 1, size, file);
#else
    info.codeSize = sizeof spirv;
#endif
    info.pCode = spirv;
    REQUIRE(vkCreateShaderModule(device, &info, NULL, &module));
    return module;
}

static VkPipeline create_pipeline(VkShaderModule module) {
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = required_subgroup_size};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = layout,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module, .pName = "main", .pSpecializationInfo = &shader.specialization}};
    VkPipeline pipeline;
    if (shader.full_subgroups) {
        info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
        if (required_subgroup_size) info.stage.pNext = &size;
    }
    REQUIRE(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

/* Makes a buffer that holds the arg, binds it, and returns its mapped memory. */
static void *bind_buffer(const struct arg *arg, VkDescriptorSet set) {
    const VkMemoryPropertyFlags flags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = arg->size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    VkDescriptorBufferInfo buffer = {.range = VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = set,
                                  .dstBinding = arg->binding, .dstArrayElement = arg->element, .descriptorCount = 1,
                                  .descriptorType = (VkDescriptorType)arg->descriptor, .pBufferInfo = &buffer};
    VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO};
    VkMemoryAllocateFlagsInfo addressed = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkPhysicalDeviceMemoryProperties kinds;
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    void *mapped;
    if (arg->kind == IMAGE) info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    if (arg->kind == ADDRESS) info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, allocation.pNext = &addressed;
    SET_UP(vkCreateBuffer(device, &info, NULL, &buffer.buffer));
    vkGetBufferMemoryRequirements(device, buffer.buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
    /* Vulkan promises every buffer some memory type with these flags. */
    while (!(needs.memoryTypeBits >> allocation.memoryTypeIndex & 1) ||
           (kinds.memoryTypes[allocation.memoryTypeIndex].propertyFlags & flags) != flags)
        allocation.memoryTypeIndex++;
    allocation.allocationSize = needs.size;
    SET_UP(vkAllocateMemory(device, &allocation, NULL, &memory));
    SET_UP(vkBindBufferMemory(device, buffer.buffer, memory, 0));
    SET_UP(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    write.pImageInfo = &image;
    if (arg->kind != ADDRESS) vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return memcpy(mapped, arg->data, arg->size);
}

static void allocate_sets(VkDescriptorSet *sets) {
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MAX_ARGS},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MAX_ARGS},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, MAX_ARGS}};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = SETS,
                                       .poolSizeCount = 3, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorSetCount = SETS, .pSetLayouts = set_layouts};
    SET_UP(vkCreateDescriptorPool(device, &pool, NULL, &info.descriptorPool));
    SET_UP(vkAllocateDescriptorSets(device, &info, sets));
}

static VkCommandBuffer record(VkPipeline pipeline, const VkDescriptorSet *sets) {
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = queue_family};
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandBufferCount = 1};
    VkCommandBufferBeginInfo start = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    VkCommandBuffer commands;
    SET_UP(vkCreateCommandPool(device, &pool, NULL, &info.commandPool));
    SET_UP(vkAllocateCommandBuffers(device, &info, &commands));
    SET_UP(vkBeginCommandBuffer(commands, &start));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, SETS, sets, 0, NULL);
    if (shader.push_constant_size)
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, shader.push_constant_size,
                           shader.push_constants);
    vkCmdDispatch(commands, (uint32_t)test.global[0], (uint32_t)test.global[1], (uint32_t)test.global[2]);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host,
                         0, NULL, 0, NULL);
    REQUIRE(vkEndCommandBuffer(commands));
    return commands;
}

static void run(VkPipeline pipeline) {
    VkDescriptorSet sets[SETS];
    VkCommandBuffer commands;
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    VkQueue queue;
    void *mapped[MAX_ARGS];
    allocate_sets(sets);
    for (size_t i = 0; args[i].name; i++) mapped[i] = bind_buffer(&args[i], sets[args[i].set]);
    commands = record(pipeline, sets);
    vkGetDeviceQueue(device, queue_family, 0, &queue);
    REQUIRE(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    REQUIRE(vkQueueWaitIdle(queue));
    for (size_t i = 0; args[i].name; i++) memcpy(args[i].data, mapped[i], args[i].size);
}

int main(int argc, char **argv) {
    VkShaderModule module;
    VkPipeline pipeline;
    begin();
    find_device(argc > 1 ? argv[1] : NULL);
    create_device();
    create_layout();
    puts("stage: build");
    module = create_module();
    puts("stage: link");
    pipeline = create_pipeline(module);
    if (test.goal == MUST_BUILD) finish(RIGHT, "pass", "the pipeline was created");
    puts("stage: run");
    run(pipeline);
    check_results();
}
