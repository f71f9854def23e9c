#include "api/part.h"

#include "api/call.h"
#include "base/clock.h"
#include "solver/analysis.h"

void nc_distribute_solver(nestchol_solver *solver, const nc_distribution *distribution)
{
    solver->data.distribution = distribution;
}

nc_ledger *nc_ledger_of(nestchol_solver *solver)
{
    return &solver->ledger;
}

const nc_options *nc_options_of(const nestchol_solver *solver)
{
    return &solver->options;
}

nestchol_status nc_check_shared_settings(const nestchol_solver *solver)
{
    if (solver->partition.data || solver->near_null_space.data)
        return NC_FAIL(NESTCHOL_BAD_INPUT,
                       "a partition or a near null space is for one process only");
    double bounds[NC_OPTION_COUNT][2];
    for (int k = 0; k < NC_OPTION_COUNT; k++) {
        const bool local =
            k == NC_OPTION_WORKERS || k == NC_OPTION_MEMORY_LIMIT || k == NC_OPTION_RECORD;
        bounds[k][0] = local ? 0 : nc_option_or(&solver->options, (nc_option)k, -1);
        bounds[k][1] = -bounds[k][0];
    }
    NC_TRY(nc_reduce(nc_solver_reducer(solver), NC_MOST, *bounds, 2 * NC_OPTION_COUNT));
    for (int k = 0; k < NC_OPTION_COUNT; k++)
        if (bounds[k][0] != -bounds[k][1])
            return NC_FAIL(NESTCHOL_BAD_INPUT, "the option %s differs between the ranks",
                           nestchol_option_at(k)->name);
    return NESTCHOL_OK;
}

static nestchol_status analyse(nestchol_solver *solver, nc_part_source *source)
{
    nestchol_matrix part;
    int block_size;
    NC_TRY(nc_agree(nc_solver_reducer(solver), NESTCHOL_OK));
    const double start = nc_seconds();
    NC_TRY(source->connect(source));
    solver->report.startup_seconds += nc_seconds() - start;
    nc_executor_enter(solver->executor, NC_ANALYSING);
    NC_TRY(nc_check_shared_settings(solver));
    NC_TRY(source->fetch(source, nc_executor_parallel(solver->executor), &part, &block_size));
    return nc_analyse(solver, &part, block_size);
}

nestchol_status nc_analyse_part(nestchol_solver *solver, int64_t room, nc_part_source *source)
{
    NC_TRY(nc_enter(solver));
    nc_forget_matrix(solver);
    solver->room = room;
    const nestchol_status begun = nc_begin_call(solver, NC_READING);
    if (begun != NESTCHOL_OK)
        return nc_note(solver, nc_agree(nc_solver_reducer(solver), begun));
    return nc_end_call(solver, analyse(solver, source));
}

void nc_report_solve_seconds(nestchol_solver *solver, double seconds)
{
    solver->report.solve_seconds = seconds;
}
