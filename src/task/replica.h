/* One memory node's copy of a movable block: pages in a NUMA node's memory, or a part of the swap
 * file. All of them count against StarPU's limit for their node. */
#ifndef NC_TASK_REPLICA_H
#define NC_TASK_REPLICA_H

#include "base/block.h"
#include "task/swap_file.h"

typedef struct nc_replica {
    nc_block block; /* first, so that its allocator finds the rest; on disk it has no bytes */
    unsigned node;
    nc_swap_file *file;
    int64_t offset; /* in that, if it has room but no bytes */
} nc_replica;

/* The room that a replica of this size takes. */
size_t nc_whole_pages(size_t size);

/* An empty replica. A task that resizes its block makes StarPU evict others if need be. */
nc_replica nc_empty_replica(nc_ledger *ledger, nc_swap_file *file, unsigned node);

/* Give it this size outside a task, where nothing may be evicted. Its contents are lost. False, and
 * it is empty, if there is no memory or if it would pass StarPU's limit and may not `overflow`. */
bool nc_resize_replica(nc_replica *replica, size_t size, bool overflow);

/* If there is no memory for the copy, it is left empty. */
void nc_copy_replica(const nc_replica *from, nc_replica *to);

#endif
