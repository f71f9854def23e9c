#include "base/memory.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/numbers.h"

enum { LINE = 1024 };

/* Copy what follows `key` on the first line of a file that holds it. */
static bool text_after(const char *folder, const char *name, const char *key, char text[LINE])
{
    char path[2 * LINE], line[LINE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    const char *found = NULL;
    while (file && !found && fgets(line, sizeof line, file))
        found = strstr(line, key);
    if (file)
        fclose(file);
    if (found)
        snprintf(text, LINE, "%.*s", (int)strcspn(found + strlen(key), "\n"), found + strlen(key));
    return found;
}

/* 0 if there is no such number. */
static int64_t number_after(const char *folder, const char *name, const char *key)
{
    char text[LINE];
    return text_after(folder, name, key, text) ? strtoll(text, NULL, 10) : 0;
}

typedef struct hierarchy {
    const char *key, *mount, *limit, *usage;
} hierarchy;

/* The least room in our control group and those above it. The file cache can be reclaimed. */
static int64_t room_in_groups(const hierarchy *h)
{
    char group[LINE], folder[2 * LINE - 64];
    int64_t room = INT64_MAX;
    if (!text_after("/proc/self", "cgroup", h->key, group))
        return room;
    snprintf(folder, sizeof folder, "%s%s", h->mount, group);
    for (; strlen(folder) >= strlen(h->mount); *strrchr(folder, '/') = '\0') {
        const int64_t limit = number_after(folder, h->limit, "");
        if (limit <= 0 || limit > INT64_MAX / 2)
            continue;
        const int64_t cache = number_after(folder, "memory.stat", "inactive_file ");
        const int64_t left = limit - number_after(folder, h->usage, "") + cache;
        room = NC_MIN(room, left);
    }
    return room;
}

int64_t nc_free_memory(void)
{
    static const hierarchy versions[] = {
        {"0::", "/sys/fs/cgroup", "memory.max", "memory.current"},
        {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes"}};
    int64_t room = 1024 * number_after("/proc", "meminfo", "MemAvailable:");
    room = room > 0 ? room : INT64_MAX;
    for (int k = 0; k < 2; k++) {
        const int64_t left = room_in_groups(&versions[k]);
        room = NC_MIN(room, left);
    }
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur < INT64_MAX) {
        const int64_t left =
            (int64_t)space.rlim_cur - 1024 * number_after("/proc/self", "status", "VmSize:");
        room = NC_MIN(room, left / 2); /* address space is reserved ahead of its use */
    }
    return room == INT64_MAX ? 0 : NC_MAX(room, 1);
}
