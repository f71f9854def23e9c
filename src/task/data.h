/* A block as a piece of StarPU data, with its true size.
 *
 * Where StarPU has one memory node for the processors, the block stays where it was allocated, and
 * tasks that run without StarPU can use it too. Where it has several, or a disk to swap to, the
 * block is movable: StarPU then keeps a replica on each node that needs one. */
#ifndef NC_TASK_DATA_H
#define NC_TASK_DATA_H

#include <starpu.h>

#include "base/block.h"
#include "task/swap_file.h"

typedef struct nc_data {
    starpu_data_handle_t handle; /* NULL until a task on the workers uses it */
    bool movable;
    nc_swap_file *swap;
    bool written;           /* a task that writes it has been submitted since it was last emptied */
    nc_block block;         /* unless it is movable */
    atomic_size_t size;     /* of its latest value, wherever that is */
    atomic_int wanted;      /* by so many that cannot go on without it */
    size_t packed;          /* its size when it was last packed for another rank */
    struct nc_queue *queue; /* that waits for a step on it which is no task */
} nc_data;

typedef struct nc_data_list {
    nc_data *data;
    int count;
} nc_data_list;

/* Unless it is movable, its bytes come from the store or, if that is NULL, from its own arena. */
void nc_init_data(nc_data *data, nc_ledger *ledger, nc_store *store);

/* Make it known to StarPU, unless that is done. Movable data go to `swap` when they are evicted. */
void nc_register_data(nc_data *data, bool movable, nc_swap_file *swap);

/* Free its bytes, once no task is left that uses it. Movable data need the workers awake. */
void nc_empty_data(nc_data *data);

/* The same, and make StarPU forget it. */
void nc_unregister_data(nc_data *data);

/* The block in one of a task's buffers. */
nc_block *nc_block_in(void *buffer);

/* Refuse to read a block that holds no value. */
nestchol_status nc_check_value(const nc_data *data, const nc_block *block);

/* Read the block on the calling thread, between tasks. Movable data need the workers awake. */
nestchol_status nc_read_data(nc_data *data, nc_block_reader *read, void *context);

/* The failure of a forked child that needs movable data. */
nestchol_status nc_refuse_forked_child(void);

/* StarPU-MPI counts a message's bytes in an int. A larger block is packed as an empty one. */
nestchol_status nc_check_message_size(size_t size);

#endif
