/* Codelets, and the tasks that run them.
 *
 * A codelet names its buffers with an enumeration of its own, and declares a mode for each. Its
 * body reaches blocks only through those buffers, so StarPU may have moved them anywhere. Its
 * argument holds what is small or only read: a recipe, the caller's arrays, a place for some sums.
 *
 * A task that fails, or is skipped after a failure, leaves what it would have written empty. A task
 * that is to read an empty block fails in turn. That is how a failure reaches another rank. */
#ifndef NC_TASK_CODELET_H
#define NC_TASK_CODELET_H

#include "task/queue.h"

enum { NC_MOST_BUFFERS = 8, NC_MOST_LISTS = 2, NC_MOST_ARGUMENT_BYTES = 48 };
enum { NC_ANY_WORKER = -1, NC_NO_NODE = -1 };

/* What a codelet's body sees. */
typedef struct nc_call {
    nc_block *block[NC_MOST_BUFFERS]; /* NULL where the task has none */
    nc_block_list list[NC_MOST_LISTS];
    const void *argument;
    nc_arena *scratch; /* of the worker, which is rewound afterwards */
} nc_call;

typedef struct nc_task nc_task;

typedef struct nc_codelet {
    nestchol_status (*body)(const nc_call *call);
    double (*cost)(const nc_task *task); /* its performance model, in nanoseconds */
    enum starpu_data_access_mode mode[NC_MOST_BUFFERS];
    struct starpu_codelet starpu;
    struct starpu_perfmodel model;
} nc_codelet;

/* Define the static codelet `codelet`, with the modes of its named buffers. */
#define NC_DEFINE_CODELET(codelet, label, body, cost, ...)                                         \
    static nc_codelet codelet = {                                                                  \
        body,                                                                                      \
        cost,                                                                                      \
        {__VA_ARGS__},                                                                             \
        {.name = label,                                                                            \
         .cpu_funcs = {nc_run_task},                                                               \
         .nbuffers = STARPU_VARIABLE_NBUFFERS,                                                     \
         .model = &(codelet).model},                                                               \
        {.type = STARPU_COMMON, .cost_function = nc_expected_microseconds}}

void nc_run_task(void *buffers[], void *argument);
double nc_expected_microseconds(struct starpu_task *task, unsigned implementation);

/* Where and how urgently a task runs. */
typedef struct nc_placement {
    int32_t node;
    int worker;     /* among the queue's, or NC_ANY_WORKER */
    double urgency; /* from 0 to 1 */
    bool leaf;
    bool flexible; /* if that worker is in a leaf, the one that releases the task takes it */
} nc_placement;

/* For a short task that all else waits for. */
#define NC_AT_ONCE ((nc_placement){NC_NO_NODE, NC_ANY_WORKER, .urgency = 1})

struct nc_task {
    nc_codelet *codelet;
    nc_placement placement;
    nc_data *data[NC_MOST_BUFFERS];   /* NULL where it has none */
    nc_data_list list[NC_MOST_LISTS]; /* further buffers, which it reads */
    const void *argument;             /* which is copied */
    size_t argument_size;
    const char *name; /* NULL for the codelet's */
};

#define NC_ARGUMENT(value) .argument = &(value), .argument_size = sizeof(value)

/* A failure to submit comes back from nc_wait, like a failure of the task. */
void nc_submit(nc_queue *queue, const nc_task *task);

/* For performance models: the bytes in a named buffer, and in all of a task's lists. */
double nc_bytes_in(const nc_task *task, int buffer);
double nc_bytes_in_lists(const nc_task *task);

#endif
