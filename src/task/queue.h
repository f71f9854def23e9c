/* The tasks of one solver: their workers, their failures, and waiting for them. */
#ifndef NC_TASK_QUEUE_H
#define NC_TASK_QUEUE_H

#include <pthread.h>

#include "task/data.h"
#include "task/log.h"

typedef struct nc_worker {
    _Alignas(NC_CACHE_LINE) atomic_bool in_leaf;
    double busy; /* seconds in tasks */
} nc_worker;

typedef struct nc_queue {
    bool direct;  /* run each task as it is submitted, without StarPU */
    bool movable; /* StarPU has several memory nodes to keep data on */
    int workers;  /* how many of StarPU's CPU workers it uses */
    int worker_id[NC_MOST_WORKERS];
    uint32_t worker_mask[STARPU_NMAXWORKERS / 32 + 1];
    bool masked;  /* it uses only some of them, and the mask tells the policy which */
    bool dealing; /* or else the policy ignores masks, and tasks go to the workers in turn */
    nc_worker worker[NC_MOST_WORKERS];
    nc_store scratch;
    nc_arena scratch_arenas[NC_MOST_WORKERS];
    nc_swap_file swap; /* open if StarPU swaps */

    pthread_mutex_t lock;
    pthread_cond_t idle;
    atomic_llong pending;
    int64_t submitted, batch;
    atomic_llong failed_order; /* later tasks are skipped */
    atomic_bool cancelled;
    nestchol_status status;
    char message[NC_MESSAGE_BYTES];

    bool recording;
    nc_log log;
    const char *phase;
    int32_t iteration; /* of a Krylov method, whose tasks outlast a cancellation; or -1 */
} nc_queue;

/* The order of a failure that stops no task. */
#define NC_AFTER_ALL (INT64_MAX - 1)

void nc_queue_init(nc_queue *queue, nc_ledger *ledger);
void nc_queue_destroy(nc_queue *queue);

/* Bracket anything that nc_wait must wait for. */
void nc_count_up(nc_queue *queue);
void nc_count_down(nc_queue *queue);

/* Keep this status and the thread's message, unless a task of a lower order has failed. */
void nc_note_failure(nc_queue *queue, int64_t order, nestchol_status status);

/* Take StarPU's answer to something that was counted up for. A refusal ends it as a failure. */
void nc_check_submission(nc_queue *queue, int64_t order, int error);

/* Wait for the queue's tasks, and return the status and message of the earliest that failed. */
nestchol_status nc_wait(nc_queue *queue);

/* Free the data after the tasks that were submitted so far. Call nc_empty_data before their next
 * use. */
void nc_submit_discard(nc_queue *queue, nc_data *data);

/* A StarPU that was built with FxT remembers every reader of some data until the next writer. This
 * poses as one. */
void nc_forget_readers(nc_queue *queue, nc_data *data);

#endif
