#include "base/memory.h"

#include <sys/resource.h>

#include "base/cgroup.h"
#include "base/kernel_file.h"
#include "base/numbers.h"

int64_t nc_memory_share(const char *root, int processes)
{
    const int64_t available = 1024 * nc_kernel_number(root, "proc/meminfo", "MemAvailable:");
    int64_t room = nc_cgroup_memory(root);
    if (available > 0)
        room = NC_MIN(room, available);
    if (room < INT64_MAX)
        room /= processes;
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur < INT64_MAX) {
        const int64_t left =
            (int64_t)space.rlim_cur - 1024 * nc_kernel_number(root, "proc/self/status", "VmSize:");
        room = NC_MIN(room, left / 2); /* address space is reserved ahead of its use */
    }
    return room == INT64_MAX ? 0 : NC_MAX(room, 1);
}
