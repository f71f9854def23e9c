/* StarPU's life cycle, shared by all solvers in the process.
 *
 * The first to attach starts StarPU, and the last to detach stops it. Between calls its workers
 * are paused, since they spin when idle. A StarPU that the host started is used as it is. */
#ifndef NC_RUNTIME_LIFE_H
#define NC_RUNTIME_LIFE_H

#include "base/store.h"

typedef struct nc_runtime_facts {
    int workers;
    int worker_id[NC_MOST_WORKERS];
    int numa_node[NC_MOST_WORKERS]; /* as the system numbers them; -1 for an unbound worker */
    int unused_cores;
    const char *scheduler;
} nc_runtime_facts;

/* `workers` counts only if this call starts StarPU; 0 leaves it to StarPU. */
nestchol_status nc_runtime_attach(int workers, nc_runtime_facts *facts);
void nc_runtime_detach(void);

/* Bracket each use of an attached runtime. */
nestchol_status nc_runtime_wake(void);
void nc_runtime_rest(void);

/* Whether the environment chooses StarPU's policy, workers or tracing. */
bool nc_runtime_is_configured(void);

/* Whether this process was forked from one in which StarPU ran, and so has none of its threads. */
bool nc_runtime_is_orphan(void);

/* StarPU takes some settings from the environment alone. Lend it those that the user has not set,
 * for the length of one call. The list ends with a NULL name. */
typedef struct nc_setting {
    const char *name, *value;
} nc_setting;
int nc_with_settings(const nc_setting *settings, int (*function)(void *), void *argument);

/* Bracket each use of the BLAS, which must not start threads of its own inside a task. */
nestchol_status nc_blas_hold(int workers);
void nc_blas_release(void);

#endif
