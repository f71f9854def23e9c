/* What the files of the runtime share among themselves. */
#ifndef NC_RUNTIME_PRIVATE_H
#define NC_RUNTIME_PRIVATE_H

#include "codelets/codelets.h"
#include "runtime/forest.h"
#include "runtime/life.h"

struct nc_team {
    nc_parallel parallel; /* first, so that a loop finds its team */
    nc_queue queue;
    bool attached;
    nc_runtime_facts runtime;
    nc_team_facts facts;
    nc_phase phase;
    double since;
};

/* The handles of a tree, which last from its first factorization to the next analysis. */
struct nc_sites {
    nc_site *site;
    nc_block *fronts, *schurs;
    nc_vectors *vectors;
    int32_t *order; /* the leaves, biggest first, and then the inner nodes from the bottom up */
    nc_cg cg;
    nc_handle cg_handle;
    nc_use *step_uses;
};

/* Register the forest's handles, unless that is done. */
nestchol_status nc_open_sites(nc_team *team, nc_forest *forest);

#endif
