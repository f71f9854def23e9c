/* The task graphs that fill a tree's nodes from a whole matrix. */
#ifndef NC_RUNTIME_ANALYSIS_GRAPH_H
#define NC_RUNTIME_ANALYSIS_GRAPH_H

#include "coarse/space.h"
#include "factor/rule.h"
#include "runtime/tree_data.h"

/* Build the summands and, unless `rule` is NULL, its symbolic factorization if it has one. */
nestchol_status nc_run_analysis(nc_executor *executor, nc_tree_data *data,
                                const nc_summand_recipe *recipe, const nc_rule *rule);

/* Factor the coarse matrix, and give each node its rows of the coarse basis. */
nestchol_status nc_spread_coarse_space(nc_executor *executor, nc_tree_data *data,
                                       nc_coarse_space *space);

#endif
