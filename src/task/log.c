#include "task/log.h"

nc_access *nc_log_event(nc_log *log, nc_event event)
{
    if (log->count == log->capacity) {
        const int64_t capacity = 2 * log->count + 256;
        nc_event *events = NC_COPY(&log->arena, nc_event, capacity, log->events, log->count);
        if (!events)
            return NULL;
        log->events = events;
        log->capacity = capacity;
    }
    event.accesses = NC_NEW(&log->arena, nc_access, event.access_count);
    if (event.accesses)
        log->events[log->count++] = event;
    return event.accesses;
}
