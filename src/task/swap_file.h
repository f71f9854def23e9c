/* The file that holds a solver's replicas on StarPU's disk node.
 *
 * StarPU's own back ends make a file for each, abort when the disk is full, and leave their files
 * behind if the process is killed. This one has no name, and reserves room before it is used. */
#ifndef NC_TASK_SWAP_FILE_H
#define NC_TASK_SWAP_FILE_H

#include <pthread.h>

#include "base/arena.h"

typedef struct nc_extent {
    int64_t offset, bytes;
} nc_extent;

/* All zeros is one that is closed, and has no room. Any thread may use an open one. */
typedef struct nc_swap_file {
    bool open;
    int descriptor;
    int64_t length, most_length;
    pthread_mutex_t lock;
    nc_arena arena;
    nc_extent *gaps; /* in the order of their offsets, and never adjacent */
    int64_t gap_count, gap_room;
} nc_swap_file;

/* The folder is made if its parent exists. */
nestchol_status nc_open_swap_file(const char *folder, nc_swap_file *file);
void nc_close_swap_file(nc_swap_file *file);

/* The offset of so many free bytes, or -1 if the disk has none. */
int64_t nc_claim_extent(nc_swap_file *file, int64_t bytes);
void nc_release_extent(nc_swap_file *file, nc_extent extent);

/* Write an extent from memory, or read it. False if the disk fails. */
bool nc_transfer_extent(const nc_swap_file *file, nc_extent extent, bool write, char *memory);

#endif
