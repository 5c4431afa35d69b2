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
