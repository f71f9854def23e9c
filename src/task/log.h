/* The record of the tasks that ran. */
#ifndef NC_TASK_LOG_H
#define NC_TASK_LOG_H

#include "base/arena.h"

/* One task's use of one piece of data. */
typedef struct nc_access {
    const void *data;
    bool writes;
} nc_access;

typedef struct nc_event {
    const char *name, *phase;
    int32_t node, worker;
    int32_t planned;   /* the worker that it was mapped to, or -1 */
    int32_t iteration; /* of the Krylov method, or -1 */
    int64_t order;     /* of its submission */
    int64_t batch;     /* all tasks of a batch end before the next batch begins */
    double start, end, cost;
    int32_t access_count;
    nc_access *accesses;
} nc_event;

typedef struct nc_log {
    nc_arena arena;
    nc_event *events;
    int64_t count, capacity;
} nc_log;

/* Add an event with room for its accesses, and return that room. NULL if memory runs out. */
nc_access *nc_log_event(nc_log *log, nc_event event);

#endif
