/* The memory nodes that the user asks StarPU for: one for each NUMA node, and a disk to swap to. */
#ifndef NC_RUNTIME_MEMORY_NODES_H
#define NC_RUNTIME_MEMORY_NODES_H

#include "runtime/environment.h"

/* Whether StarPU is to see all the machine's NUMA nodes. It aborts on more than it was built for.
 */
bool nc_uses_numa_nodes(hwloc_topology_t topology);

/* What STARPU_DISK_SWAP needs beside it: the size to use, and a default for the limit. Each is
 * empty unless that variable is set. */
typedef struct nc_swap_settings {
    char disk_megabytes[24], memory_megabytes[24];
} nc_swap_settings;

/* Make the folder for swapping, and refuse what StarPU would abort on. */
nestchol_status nc_prepare_swap(nc_swap_settings *settings);

#endif
