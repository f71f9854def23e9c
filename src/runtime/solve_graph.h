/* The task graphs of a solve: the passes of an operator, the residual, and a vector's magnitude.
 * Each is collective. */
#ifndef NC_RUNTIME_SOLVE_GRAPH_H
#define NC_RUNTIME_SOLVE_GRAPH_H

#include "operator/magnitude.h"
#include "operator/operator.h"
#include "operator/residual.h"
#include "runtime/tree_data.h"

typedef struct nc_mapping {
    bool fixed;  /* a node's tasks stay on its owner */
    bool adjust; /* but on the way down inner nodes go first, and need not wait for it */
} nc_mapping;

/* The operator of a tree that has been factored. */
typedef struct nc_tree_operator {
    nc_operator op; /* first, so that a pass finds the rest */
    nc_executor *executor;
    nc_tree_data *data;
    nc_mapping mapping;
    bool was_direct; /* the queue, before the graph that is running */
    int32_t marked;  /* the last iteration that StarPU's trace was told of */
} nc_tree_operator;

/* For so many right-hand sides, up to NC_BATCH. */
void nc_open_operator(nc_executor *executor, nc_tree_data *data, nc_mapping mapping, nc_isa isa,
                      int count, nc_tree_operator *self);

/* The residuals of as many iterates, and the norms of each. A cancellation does not stop it. */
nestchol_status nc_run_residual(nc_tree_operator *self, const nc_iterates *iterates,
                                nc_norms *norms);

/* Over this process's own unknowns. This one is not collective. */
nestchol_status nc_run_measurement(nc_tree_operator *self, const double *vector,
                                   nc_exponents *exponents);

#endif
