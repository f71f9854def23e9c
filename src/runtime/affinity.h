/* The part of the machine that this process may use. */
#ifndef NC_RUNTIME_AFFINITY_H
#define NC_RUNTIME_AFFINITY_H

#include <sched.h>

typedef struct nc_affinity {
    cpu_set_t mask; /* empty if the system does not tell */
    int ranks;      /* of the same job on this machine, this one included */
} nc_affinity;

/* The share that was set below, or else the calling thread's mask, as it was before an OpenMP
 * runtime pinned the thread. */
nc_affinity nc_get_affinity(void);

/* Bracket the life of each MPI solver. The first one's share holds until the last is gone. */
void nc_set_share(const nc_affinity *share);
void nc_unset_share(void);

#endif
