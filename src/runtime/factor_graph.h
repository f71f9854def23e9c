/* The factorization's task graph. StarPU orders the tasks by their data, and places them. */
#ifndef NC_RUNTIME_FACTOR_GRAPH_H
#define NC_RUNTIME_FACTOR_GRAPH_H

#include "factor/rule.h"
#include "runtime/tree_data.h"

/* Collective. Factor the summands, and give each node an owner for the solves. */
nestchol_status nc_run_factorization(nc_executor *executor, nc_tree_data *data,
                                     const nc_recipe *recipe);

#endif
