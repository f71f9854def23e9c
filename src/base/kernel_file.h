/* The small text files under /proc and /sys. A file that cannot be read says nothing. */
#ifndef NC_BASE_KERNEL_FILE_H
#define NC_BASE_KERNEL_FILE_H

#include <stdint.h>
#include <stdio.h>

/* NULL, or folder/name open for reading. */
FILE *nc_open_kernel_file(const char *folder, const char *name);

/* The number that follows `key` on the first line that starts with it, or 0. */
int64_t nc_kernel_number(const char *folder, const char *name, const char *key);

#endif
