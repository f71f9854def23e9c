#include "support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(2);
}

void *allocate(size_t count, size_t size)
{
    void *items = calloc(count ? count : 1, size);
    if (!items)
        die("no memory for %zu items of %zu bytes", count, size);
    return items;
}

FILE *open_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        die("%s: %s", path, strerror(errno));
    return file;
}

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Not getrusage: its peak includes that of the parent, from before the exec. */
double peak_resident_bytes(void)
{
    static const char key[] = "VmHWM:";
    FILE *status = open_file("/proc/self/status");
    char line[256];
    double kibibytes = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtod(line + strlen(key), NULL);
    fclose(status);
    return 1024 * kibibytes;
}

double to_number(const char *text)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end)
        die("'%s' is not a number", text);
    return number;
}
