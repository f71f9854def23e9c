/* A parallel loop for code that knows nothing of the runtime. */
#ifndef NC_BASE_PARALLEL_H
#define NC_BASE_PARALLEL_H

#include "base/arena.h"

/* One turn of a loop. `scratch` belongs to the running thread, and is rewound afterwards. */
typedef nestchol_status (*nc_loop_body)(void *context, int64_t index, nc_arena *scratch);

typedef struct nc_parallel nc_parallel;
struct nc_parallel {
    int width; /* how many turns can run at once; results must not depend on it */
    nestchol_status (*run)(const nc_parallel *self, const char *name, int64_t count,
                           nc_loop_body body, void *context);
};

/* The calling thread alone. */
extern const nc_parallel nc_serial;

/* Run body(context, i, scratch) for 0 <= i < count, and wait. The result and the message are those
 * of the lowest i that failed. `name` is a static string that labels the tasks in traces. */
static inline nestchol_status nc_each(const nc_parallel *parallel, const char *name, int64_t count,
                                      nc_loop_body body, void *context)
{
    return parallel->run(parallel, name, count, body, context);
}

#endif
