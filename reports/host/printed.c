/* ---- What the kernel prints is checked like any output ---- */

#define PRINTS
#ifdef _WIN32
#include <io.h>
#endif

static FILE *printed;
static int real_stdout;

static void capture_stdout(void) {
    printed = tmpfile();
    if (!printed) finish(CANNOT_TRY, "unsupported", "no temporary file can be made");
    real_stdout = dup(1);
    dup2(fileno(printed), 1);
}

static void read_printed(const struct arg *arg) {
    size_t length;
    fflush(NULL);
    dup2(real_stdout, 1);
    rewind(printed);
    length = fread(arg->data, 1, arg->size, printed);
    printf("--- printed ---\n%.*s--- end of printed ---\n", (int)length, (char *)arg->data);
}
