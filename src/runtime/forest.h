/* A matrix spread over its tree, and the task graphs that factor it and solve with it. */
#ifndef NC_RUNTIME_FOREST_H
#define NC_RUNTIME_FOREST_H

#include "factor/supernodes.h"
#include "runtime/team.h"
#include "solve/residual.h"

typedef struct nc_sites nc_sites;
typedef struct nc_transport nc_transport;

/* The arrays have an item for each node of the tree. */
typedef struct nc_forest {
    nc_ledger *ledger;
    nc_peers *peers; /* NULL for one process, and otherwise the calls below are collective */
    nc_transport *transport;
    nc_arena arena; /* the tree, and all else that lasts as long */
    nc_store symbolic_store, summand_store, coarse_store, factor_store, vector_store;
    nc_tree tree;
    nc_summand *summands;
    nc_supernodes *supernodes; /* under `exact` */
    nc_factor *factors;
    nc_coarse coarse;
    nc_sites *sites;
} nc_forest;

void nc_forest_init(nc_forest *forest, nc_ledger *ledger);

/* Free everything. The forest stays usable. */
void nc_forest_clear(nc_forest *forest);

/* In a forked child: drop, and do not free, what a call in that phase may have left half changed. A
 * solve changes only the vectors. */
void nc_forest_abandon(nc_forest *forest, nc_phase phase);

/* Fill forest->factors. */
nestchol_status nc_forest_factor(nc_team *team, nc_forest *forest, const nc_factor_recipe *recipe);

typedef struct nc_mapping {
    bool fixed;  /* a node's tasks stay on the worker that factored it */
    bool adjust; /* but in the backward sweep inner nodes go first, and need not wait for it */
} nc_mapping;

typedef struct nc_watch {
    nestchol_monitor monitor; /* or NULL */
    void *context;
} nc_watch;

/* The forest's PCG state, for the caller to set up before each of the calls below. */
nc_cg *nc_forest_cg(nc_forest *forest);

/* Run PCG to its end. How each right-hand side fared is in its lane. */
nestchol_status nc_forest_solve(nc_team *team, nc_forest *forest, nc_mapping mapping,
                                nc_watch watch);

/* d = M^-1 r in each lane. */
nestchol_status nc_forest_apply(nc_team *team, nc_forest *forest, nc_mapping mapping);

/* The residuals of some iterates, and the norms of each. Of the PCG state only the width counts. */
nestchol_status nc_forest_residual(nc_team *team, nc_forest *forest, nc_mapping mapping,
                                   const nc_iterates *iterates, nc_norms *norms);

#endif
