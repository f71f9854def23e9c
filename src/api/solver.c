/* The solver's life and its settings. */
#include <stdlib.h>

#include "api/call.h"
#include "solver/state.h"

static void recover_after_fork(void *context, nc_phase phase)
{
    nestchol_solver *solver = context;
    nc_abandon_tree_data(&solver->data, phase);
    solver->null_space = (nc_null_space){.arena = {.ledger = &solver->ledger}};
    solver->solved = false;
    if (phase != NC_SOLVING)
        solver->stage = NC_NO_MATRIX;
}

nestchol_status nestchol_create(nestchol_solver **solver)
{
    if (!solver)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the place for the solver is NULL");
    nc_arena own_arena = {0};
    nestchol_solver *made = NC_ZEROS(&own_arena, nestchol_solver, 1);
    *solver = NULL;
    const nc_executor_owner owner = {recover_after_fork, made};
    if (!made ||
        nc_executor_create(&made->ledger, owner, &own_arena, &made->executor) != NESTCHOL_OK) {
        nc_arena_free(&own_arena);
        return NESTCHOL_OUT_OF_MEMORY;
    }
    made->own_arena = own_arena;
    made->null_space.arena.ledger = &made->ledger;
    nc_init_tree_data(&made->data, &made->ledger);
    nc_forget_matrix(made);
    *solver = made;
    return NESTCHOL_OK;
}

void nestchol_destroy(nestchol_solver *solver)
{
    if (!solver)
        return;
    nc_clear_tree_data(&solver->data);
    nc_executor_destroy(solver->executor);
    nc_arena_free(&solver->partition.arena);
    nc_arena_free(&solver->near_null_space.arena);
    nc_forget_null_space(&solver->null_space);
    nc_ledger_trim(&solver->ledger);
    free(solver->json);
    nc_arena own_arena = solver->own_arena;
    nc_arena_free(&own_arena);
}

nestchol_status nestchol_set(nestchol_solver *solver, const char *name, const char *value)
{
    NC_TRY(nc_check_solver(solver));
    return nc_set_option(&solver->options, name, value);
}

nestchol_status nestchol_set_number(nestchol_solver *solver, const char *name, double value)
{
    NC_TRY(nc_check_solver(solver));
    return nc_set_option_number(&solver->options, name, value);
}

nestchol_status nestchol_set_monitor(nestchol_solver *solver, nestchol_monitor monitor,
                                     void *context)
{
    NC_TRY(nc_check_solver(solver));
    solver->monitor = monitor;
    solver->monitor_context = context;
    return NESTCHOL_OK;
}

void nestchol_cancel(nestchol_solver *solver)
{
    if (solver)
        nc_executor_cancel(solver->executor, true);
}
