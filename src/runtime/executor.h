/* A solver's hold on the workers, and the times of its phases. No StarPU type shows here, or in the
 * headers of the tree's data and of the task graphs. */
#ifndef NC_RUNTIME_EXECUTOR_H
#define NC_RUNTIME_EXECUTOR_H

#include "base/parallel.h"
#include "base/store.h"

typedef struct nc_executor nc_executor;

typedef enum nc_phase { NC_READING, NC_ANALYSING, NC_FACTORING, NC_SOLVING, NC_PHASES } nc_phase;
extern const char *const nc_phase_names[NC_PHASES];

typedef struct nc_request {
    int workers;    /* the option, or 0 */
    bool direct;    /* run every task on the calling thread, without StarPU */
    bool recording; /* keep an event for each task */
    bool ranks;     /* tasks wait for messages, which only StarPU can do */
} nc_request;

typedef struct nc_executor_facts {
    int workers, unused_cores;
    int numa_node[NC_MOST_WORKERS]; /* of each worker, or -1 */
    const char *scheduler, *workers_set_by;
    int64_t swap_limit; /* the bytes past which blocks go to disk; 0 if they never do */
    double startup_seconds;
    /* Of the latest analysis, factorization and solve: */
    double seconds[NC_PHASES];
    double busy[NC_PHASES][NC_MOST_WORKERS];
} nc_executor_facts;

/* In a forked child, `recover` learns that another thread's call was cut off in that phase. */
typedef struct nc_executor_owner {
    void (*recover)(void *context, nc_phase phase);
    void *context;
} nc_executor_owner;

nestchol_status nc_executor_create(nc_ledger *ledger, nc_executor_owner owner, nc_arena *arena,
                                   nc_executor **executor);
void nc_executor_destroy(nc_executor *executor);

/* Bracket each call that runs tasks. StarPU starts on the first that is not direct. In a
 * child that was forked while StarPU ran, all are direct. */
nestchol_status nc_executor_begin(nc_executor *executor, nc_request request, nc_phase phase);
void nc_executor_end(nc_executor *executor);

/* Book the time from here on to `phase`. */
void nc_executor_enter(nc_executor *executor, nc_phase phase);
nc_phase nc_executor_phase(const nc_executor *executor);

/* Forget the times of the phases from `phase` on. Events go with the analysis. */
void nc_executor_forget(nc_executor *executor, nc_phase phase);

/* Give the workers' scratch memory back. */
void nc_executor_tidy(nc_executor *executor);

/* Cancel the tasks from here on, or stop doing so. Safe in a signal handler. */
void nc_executor_cancel(nc_executor *executor, bool cancelled);

const nc_parallel *nc_executor_parallel(const nc_executor *executor);
const nc_executor_facts *nc_executor_report(const nc_executor *executor);

#endif
