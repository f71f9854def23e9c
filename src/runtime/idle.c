#include "runtime/idle.h"

#include <sched.h>
#include <stdbool.h>

#include "base/clock.h"

/* An idle worker polls for tasks, and calls this after each miss. Where it shares a core with the
 * calling thread or with another process, polling would hold up the very work that it waits for. So
 * after a while it offers the core to others, which costs next to nothing if there are none. */
unsigned nc_give_way(void *unused)
{
    static const double PATIENCE = 50e-6, LONGEST_POLL = 20e-6; /* seconds */
    static _Thread_local double idle_since, last_miss;
    (void)unused;
    const double now = nc_seconds();
    if (now - last_miss > LONGEST_POLL)
        idle_since = now; /* it has run a task */
    last_miss = now;
    if (now - idle_since > PATIENCE) {
        sched_yield();
        last_miss = nc_seconds();
    }
    return true; /* the worker may block */
}
