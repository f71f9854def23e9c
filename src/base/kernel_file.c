#include "base/kernel_file.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

FILE *nc_open_kernel_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

int64_t nc_kernel_number(const char *folder, const char *name, const char *key)
{
    FILE *file = nc_open_kernel_file(folder, name);
    if (!file)
        return 0;
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    return found ? strtoll(line + strlen(key), NULL, 10) : 0;
}
