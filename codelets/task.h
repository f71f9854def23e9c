/* What all codelets share: handles, submission, failure, waiting and the record of what ran. */
#ifndef NC_CODELETS_TASK_H
#define NC_CODELETS_TASK_H

#include <hwloc.h>
#include <pthread.h>
#include <starpu.h>

#include "base/store.h"

/* A fixed descriptor that StarPU tracks. What it points to is allocated by the tasks. */
typedef struct nc_handle {
    starpu_data_handle_t handle; /* NULL in an untracked queue */
    void *data;
} nc_handle;

enum { NC_ANY_WORKER = -1, NC_NO_NODE = -1 };

/* One task that ran. */
typedef struct nc_event {
    const char *name, *phase;
    int32_t node, worker;
    int32_t planned;   /* the worker that it was mapped to, or NC_ANY_WORKER */
    int32_t iteration; /* PCG's, or -1 */
    int64_t order;     /* of its submission */
    int64_t batch;     /* all tasks of a batch end before the next batch begins */
    double start, end, cost;
    int32_t access_count;
    struct nc_access {
        const void *data;
        bool writes;
    } * accesses;
} nc_event;

typedef struct nc_log {
    nc_arena arena;
    nc_event *events;
    int64_t count, capacity;
} nc_log;

typedef struct nc_worker {
    _Alignas(64) atomic_bool in_leaf;
    double busy; /* seconds in tasks */
} nc_worker;

/* The tasks of one solver. */
typedef struct nc_queue {
    bool direct;    /* run each task as it is submitted, without StarPU */
    bool untracked; /* all its calls are direct, so StarPU need not know its data */
    int workers;    /* how many of StarPU's CPU workers it uses */
    int worker_id[NC_MOST_WORKERS];
    uint32_t worker_mask[STARPU_NMAXWORKERS / 32 + 1];
    bool masked;    /* it uses only some of them, and the mask tells the policy which */
    bool dealing;   /* or else the policy ignores masks, and tasks go to the workers in turn */
    bool throttled; /* a submission may wait, which a worker must not */
    hwloc_topology_t numa;             /* the machine, if it has several NUMA nodes */
    const hwloc_const_nodeset_t *home; /* each worker's NUMA nodes, or NULL if it moves about */
    nc_worker worker[NC_MOST_WORKERS];
    nc_store scratch;

    pthread_mutex_t lock;
    pthread_cond_t idle;
    atomic_llong pending;
    int64_t submitted, batch;
    void (*then)(void *context); /* left to nc_wait, in a throttled queue */
    void *context;
    atomic_llong failed_order; /* later tasks are skipped */
    atomic_bool cancelled;
    nestchol_status status;
    char message[NC_MESSAGE_BYTES];

    bool recording;
    nc_log log;
    const char *phase;
    int32_t iteration;
} nc_queue;

/* What a codelet's body sees. */
typedef struct nc_call {
    void **data; /* of its handles, in order */
    int count;
    const void *argument;
    int64_t index;
    nc_arena *scratch;
    int worker;
    const nc_queue *queue;
} nc_call;

typedef struct nc_codelet {
    struct starpu_codelet starpu;
    nestchol_status (*body)(const nc_call *call);
} nc_codelet;

/* The StarPU side of every codelet. Its cost model returns the task's own estimate. */
void nc_run_task(void *buffers[], void *argument);
extern struct starpu_perfmodel nc_cost_model;
#define NC_CODELET(label, function)                                                                \
    {                                                                                              \
        {.cpu_funcs = {nc_run_task},                                                               \
         .nbuffers = STARPU_VARIABLE_NBUFFERS,                                                     \
         .model = &nc_cost_model,                                                                  \
         .name = (label)},                                                                         \
            (function)                                                                             \
    }

typedef struct nc_use {
    const nc_handle *handle;
    enum starpu_data_access_mode mode;
} nc_use;

/* Where and how urgently a task runs. */
typedef struct nc_placement {
    int32_t node;
    int worker;     /* among the queue's, or NC_ANY_WORKER */
    double urgency; /* from 0 to 1 */
    bool leaf;
    bool movable; /* if that worker is in a leaf, the one that releases the task takes it */
} nc_placement;

typedef struct nc_task {
    nc_codelet *codelet;
    nc_placement placement;
    double cost; /* in nanoseconds, roughly */
    const nc_use *uses;
    int use_count;
    const void *argument;
    int64_t index;
    const char *name;            /* NULL for the codelet's */
    void (*then)(void *context); /* runs after it, and may submit; one task at a time has one */
    void *context;
} nc_task;

void nc_queue_init(nc_queue *queue, nc_ledger *ledger);
void nc_queue_destroy(nc_queue *queue);

void nc_register(const nc_queue *queue, void *data, size_t size, nc_handle *handle);
void nc_unregister(nc_handle *handle);

/* A failure to submit comes back from nc_wait, like a failure of the task. */
void nc_submit(nc_queue *queue, const nc_task *task);

/* For what is not a task, but must be waited for like one. */
void nc_count_up(nc_queue *queue);
void nc_count_down(void *argument); /* the queue */

static inline bool nc_queue_failed(nc_queue *queue)
{
    return atomic_load(&queue->failed_order) < INT64_MAX - 1;
}

/* Wait for the queue's tasks, and return the status and message of the earliest that failed. */
nestchol_status nc_wait(nc_queue *queue);

#endif
