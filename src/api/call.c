#include "api/call.h"

#include "runtime/life.h"
#include "solver/state.h"

nestchol_status nc_enter(nestchol_solver *solver)
{
    NC_TRY(nc_check_solver(solver));
    nc_executor_cancel(solver->executor, false);
    return NESTCHOL_OK;
}

nestchol_status nc_note(nestchol_solver *solver, nestchol_status status)
{
    solver->report.status = status;
    return status;
}

void nc_forget_matrix(nestchol_solver *solver)
{
    solver->stage = NC_NO_MATRIX;
    nc_clear_tree_data(&solver->data);
    nc_executor_forget(solver->executor, NC_ANALYSING);
    nc_ledger_trim(&solver->ledger);
    solver->ledger.peak = solver->ledger.held;
    solver->report = (nestchol_report){.method = "",
                                       .reason = "",
                                       .scheduler = "none",
                                       .mapping = "",
                                       .converged_by = "",
                                       .workers_set_by = "",
                                       .precision = ""};
}

static nestchol_status begin(nestchol_solver *solver, bool direct, nc_phase phase)
{
    const nc_options *options = &solver->options;
    const nc_request request = {(int)nc_option_or(options, NC_OPTION_WORKERS, 0), direct,
                                .recording = nc_option_or(options, NC_OPTION_RECORD, 0) != 0,
                                .ranks = nc_solver_reducer(solver) != NULL};
    if (request.ranks && nc_runtime_is_orphan())
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                       "a forked child is no rank, and cannot solve with them");
    solver->ledger.limit =
        (int64_t)nc_option_or(options, NC_OPTION_MEMORY_LIMIT, (double)solver->room);
    solver->ledger.refused = false;
    const nestchol_status status = nc_executor_begin(solver->executor, request, phase);
    const nc_executor_facts *facts = nc_executor_report(solver->executor);
    /* Pages are kept for reuse, unless they are so scarce that blocks go to disk. */
    if (status == NESTCHOL_OK && phase != NC_READING)
        solver->ledger.freed = facts->swap_limit > 0 ? NC_TO_KERNEL : NC_TO_OTHER_ARENAS;
    solver->report.startup_seconds = facts->startup_seconds;
    return status;
}

nestchol_status nc_begin_call(nestchol_solver *solver, nc_phase phase)
{
    solver->solved = false;
    nc_executor_forget(solver->executor, phase);
    return nc_note(solver, begin(solver, solver->small, phase));
}

static void complete_report(nestchol_solver *solver)
{
    const nc_executor_facts *facts = nc_executor_report(solver->executor);
    const bool analysed = solver->stage != NC_NO_MATRIX;
    nestchol_report *report = &solver->report;
    report->method = analysed ? solver->plan.recipe.rule->name : "";
    report->precision = !analysed || !solver->plan.recipe.rule->exact ? ""
                        : solver->plan.recipe.single                  ? "single"
                                                                      : "double";
    report->reason = analysed ? solver->plan.reason : "";
    if (!nc_solver_reducer(solver))
        report->leaves = nc_leaf_count(&solver->data.tree);
    report->workers = facts->workers;
    report->workers_set_by = facts->workers_set_by;
    report->unused_cores = facts->unused_cores;
    report->scheduler = facts->scheduler;
    report->mapping = nc_option_or(&solver->options, NC_OPTION_MAPPING, 0) ? "dynamic" : "static";
    report->peak_bytes = solver->ledger.peak;
    report->analyse_seconds = facts->seconds[NC_ANALYSING];
    report->factor_seconds = facts->seconds[NC_FACTORING];
    report->solve_seconds = facts->seconds[NC_SOLVING];
}

nestchol_status nc_end_call(nestchol_solver *solver, nestchol_status status)
{
    status = nc_conclude(nc_solver_reducer(solver), status);
    /* The set-up's temporary pages serve the next phase, and are returned after the first solve
     * unless they are few. */
    solver->ledger.freed = NC_TO_MALLOC;
    if ((nc_executor_phase(solver->executor) == NC_SOLVING && !solver->small) ||
        status != NESTCHOL_OK)
        nc_ledger_trim(&solver->ledger);
    nc_executor_end(solver->executor);
    complete_report(solver);
    return nc_note(solver, status);
}

nestchol_status nc_borrow_workers(nestchol_solver *solver, const nc_parallel **parallel)
{
    *parallel = solver ? nc_executor_parallel(solver->executor) : &nc_serial;
    if (!solver)
        return NESTCHOL_OK;
    nc_executor_cancel(solver->executor, false);
    return begin(solver, false, NC_READING);
}

void nc_return_workers(nestchol_solver *solver)
{
    if (!solver)
        return;
    nc_executor_tidy(solver->executor);
    nc_executor_end(solver->executor);
}

nestchol_status nc_check_vectors(const nestchol_solver *solver, double tol, int64_t count,
                                 int64_t n, const double *in, const double *out)
{
    if (!(tol >= 0 && tol <= 1))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "tol must be from 0 to 1, not %g", tol);
    if (!nc_has_factor(solver))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "there is no factor; call nestchol_analyse and "
                                           "nestchol_factor first");
    if (count < 0 || count > INT32_MAX)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the count of vectors is %lld, outside 0 to %d",
                       (long long)count, INT32_MAX);
    if (count > 0 && n > 0 && (!in || !out))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the %s vector is NULL", in ? "output" : "input");
    return NESTCHOL_OK;
}
