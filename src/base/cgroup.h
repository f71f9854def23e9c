/* The limits that Linux's control groups, of version 1 or 2, put on this process. Each is the
 * tightest of its own group and those above it.
 *
 * `root` is the folder that holds proc and sys: "" for the system's own. */
#ifndef NC_BASE_CGROUP_H
#define NC_BASE_CGROUP_H

#include <stdint.h>

/* The bytes left, counting the file cache as free. INT64_MAX without a limit. */
int64_t nc_cgroup_memory(const char *root);

/* The CPU quota in cores, rounded up. INT_MAX without a quota. */
int nc_cgroup_cores(const char *root);

#endif
