/* What every part of a driver needs. A driver makes one measurement, so any failure ends it. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <stdio.h>

/* Print a message, and exit with status 2. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `count` zeroed items of `size` bytes. */
void *allocate(size_t count, size_t size);

/* `path`, open for reading. */
FILE *open_file(const char *path);

/* Seconds on a monotonic clock. */
double now(void);

/* The most memory that this process has had resident. */
double peak_resident_bytes(void);

/* The number that the whole of `text` spells. */
double to_number(const char *text);

#endif
