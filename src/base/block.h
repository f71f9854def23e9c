/* A block: one run of bytes that holds no pointer, so that it can be copied to another NUMA node,
 * to a disk or to another process, and be used there as it is.
 *
 * Kernels work on a view of a block, which is a structure of sizes and of pointers to arrays. The
 * block begins with that structure, with its pointers null. The arrays follow, at offsets that the
 * sizes determine. Each kind of view has one function, its arrangement, that lists its arrays. */
#ifndef NC_BASE_BLOCK_H
#define NC_BASE_BLOCK_H

#include "base/store.h"

typedef struct nc_block nc_block;

/* A source of bytes other than an arena. `allocate` sets the bytes and the capacity. */
typedef struct nc_allocator {
    nestchol_status (*allocate)(nc_block *block, size_t size);
    void (*free)(nc_block *block);
} nc_allocator;

/* All zeros is an empty block. Its bytes come from the allocator if it has one, or else from the
 * store if it has one, or else from its own arena. */
struct nc_block {
    char *bytes;
    size_t size, capacity;
    const nc_allocator *allocator;
    nc_store *store;
    nc_arena own; /* its `worker` also picks the store's arena */
};

/* Give the block this size. Its contents are lost, unless it had room already. */
nestchol_status nc_block_resize(nc_block *block, size_t size);

/* Empty it. Bytes from a store stay there until the store is rewound. */
void nc_block_free(nc_block *block);

typedef struct nc_block_list {
    nc_block *const *block;
    int count;
} nc_block_list;

typedef nestchol_status nc_block_reader(void *context, const nc_block *block);

/* Ask the kernel for all its pages at once, which is twice as fast as a fault for each. */
void nc_block_prefault(const nc_block *block);

/* ---- Views ---- */

typedef struct nc_layout {
    char *bytes; /* NULL while the block is only measured */
    size_t size; /* so far */
} nc_layout;

/* The place of the next array, which starts on a cache line. */
void *nc_next_array(nc_layout *layout, int64_t count, size_t size);

#define NC_ARRAY(layout, type, count) ((type *)nc_next_array(layout, count, sizeof(type)))
#define NC_ARRAY_IF(wanted, layout, type, count) ((wanted) ? NC_ARRAY(layout, type, count) : NULL)

/* Point each array of a view at its place, with nc_next_array. */
typedef void nc_arrangement(void *view, nc_layout *layout);

/* Make the block fit a view whose sizes are set, and point the view into it. */
nestchol_status nc_block_create(nc_block *block, nc_arrangement *arrange, void *view,
                                size_t view_size);

/* Set the view from a block that was created with the same arrangement. */
void nc_block_open(const nc_block *block, nc_arrangement *arrange, void *view, size_t view_size);

#endif
