/* ---- The driver reports this fault on stderr, while every call succeeds ---- */

static FILE *captured;
static int real_stderr;

static void capture_stderr(void) {
    captured = tmpfile();
    real_stderr = dup(2);
    if (captured) dup2(fileno(captured), 2);
}

/* Passes on what was captured, and looks in it for any of COMPLAINTS. */
static int driver_complained(void) {
    static const char *const complaints[] = {COMPLAINTS, NULL};
    char line[4096];
    int found = 0;
    if (!captured) return 0;
    dup2(real_stderr, 2);
    rewind(captured);
    while (fgets(line, sizeof line, captured)) {
        fputs(line, stderr);
        for (size_t i = 0; complaints[i]; i++) found |= strstr(line, complaints[i]) != NULL;
    }
    return found;
}
