/* The blocks of a solver's nodes, for tests in which StarPU has one memory node. */
#ifndef NC_TESTS_CORE_NODE_BLOCKS_H
#define NC_TESTS_CORE_NODE_BLOCKS_H

#include "runtime/tree_data_private.h"
#include "solver/state.h"

static inline nc_node_data *node_of(const nestchol_solver *solver, int32_t t)
{
    return &solver->data.nodes->node[t];
}

static inline nc_summand summand_of(const nestchol_solver *solver, int32_t t)
{
    return nc_open_summand(&node_of(solver, t)->summand.block);
}

static inline nc_factor factor_of(const nestchol_solver *solver, int32_t t)
{
    return nc_open_factor(&node_of(solver, t)->factor.block);
}

#endif
