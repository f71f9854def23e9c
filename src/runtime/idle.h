/* What a worker does while it has no task. */
#ifndef NC_RUNTIME_IDLE_H
#define NC_RUNTIME_IDLE_H

/* An idle hook for StarPU. */
unsigned nc_give_way(void *unused);

#endif
