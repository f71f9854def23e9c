#ifndef NC_BASE_MEMORY_H
#define NC_BASE_MEMORY_H

#include <stdint.h>

/* The bytes that this process can still take, or 0 if nothing says. `processes` divide what the
 * machine and the control groups leave, while each has its own limit on address space. `root` is as
 * in base/cgroup.h. */
int64_t nc_memory_share(const char *root, int processes);

/* The same for a process that has the machine to itself. */
static inline int64_t nc_free_memory(void)
{
    return nc_memory_share("", 1);
}

#endif
