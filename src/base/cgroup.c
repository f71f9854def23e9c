#include "base/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include "base/kernel_file.h"
#include "base/numbers.h"

/* What the group in `folder` allows, or INT64_MAX. */
typedef int64_t group_limit(const char *folder, int version);

static bool lists(char *controllers, const char *controller)
{
    while (controllers)
        if (strcmp(strsep(&controllers, ","), controller) == 0)
            return true;
    return false;
}

/* A container may have only its own group mounted, at the top. The folders below that are then
 * missing, and set no limit. */
static int64_t least_on_path(const char *root, const char *mount, const char *group, int version,
                             group_limit *limit_of)
{
    char folder[PATH_MAX];
    int64_t least = INT64_MAX;
    if (snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root, mount, group) >= PATH_MAX)
        return least;
    const char *top = folder + strlen(folder) - strlen(group);
    for (char *end = strchr(folder, '\0'); end >= top; end = strrchr(folder, '/')) {
        *end = '\0';
        const int64_t limit = limit_of(folder, version);
        least = NC_MIN(least, limit);
    }
    return least;
}

/* Each line of /proc/self/cgroup is "number:controllers:group". Version 2 names no controller. */
static int64_t least_limit(const char *root, const char *controller, group_limit *limit_of)
{
    int64_t least = INT64_MAX;
    FILE *file = nc_open_kernel_file(root, "proc/self/cgroup");
    if (!file)
        return least;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        int64_t limit = INT64_MAX;
        if (group && !*controllers)
            limit = least_on_path(root, ".", group, 2, limit_of);
        else if (group && lists(controllers, controller))
            limit = least_on_path(root, controller, group, 1, limit_of);
        least = NC_MIN(least, limit);
    }
    fclose(file);
    return least;
}

/* The usage includes the groups below. In version 1 only the "total_" statistics do so too. */
static const struct memory_names {
    const char *limit, *usage, *active, *inactive;
} memory_names[] = {
    {"memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file ",
     "total_inactive_file "},
    {"memory.max", "memory.current", "active_file ", "inactive_file "},
};

static int64_t memory_left(const char *folder, int version)
{
    const struct memory_names *name = &memory_names[version - 1];
    const int64_t limit = nc_kernel_number(folder, name->limit, "");
    if (limit <= 0 || limit > INT64_MAX / 2)
        return INT64_MAX;
    const int64_t cache = nc_kernel_number(folder, "memory.stat", name->active) +
                          nc_kernel_number(folder, "memory.stat", name->inactive);
    const int64_t used = nc_kernel_number(folder, name->usage, "") - cache;
    return limit - NC_MAX(used, 0);
}

/* The group may run for `quota` microseconds in each `period`. cpu.max holds "quota period". */
static int64_t cores_allowed(const char *folder, int version)
{
    const int64_t quota =
        nc_kernel_number(folder, version == 1 ? "cpu.cfs_quota_us" : "cpu.max", "");
    if (quota <= 0)
        return INT64_MAX;
    char quota_text[24];
    snprintf(quota_text, sizeof quota_text, "%lld ", (long long)quota);
    const int64_t period = version == 1 ? nc_kernel_number(folder, "cpu.cfs_period_us", "")
                                        : nc_kernel_number(folder, "cpu.max", quota_text);
    return period > 0 ? (quota - 1) / period + 1 : INT64_MAX;
}

int64_t nc_cgroup_memory(const char *root)
{
    return least_limit(root, "memory", memory_left);
}

int nc_cgroup_cores(const char *root)
{
    const int64_t cores = least_limit(root, "cpu", cores_allowed);
    return (int)NC_MIN(cores, INT_MAX);
}
