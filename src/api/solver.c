/* The solver's life, its settings, and the bracket around each call. */
#include "api/solver.h"

#include <math.h>
#include <stdlib.h>

#include "api/workers.h"
#include "base/numbers.h"
#include "runtime/life.h"

static void recover_after_fork(void *context, nc_phase phase)
{
    nestchol_solver *solver = context;
    nc_forest_abandon(&solver->forest, phase);
    solver->null_space = (nc_null_space){.arena = {.ledger = &solver->ledger}};
    solver->continuing = solver->solved = false;
    if (phase != NC_SOLVING)
        solver->analysed = solver->factored = solver->stale = false;
}

nestchol_status nestchol_create(nestchol_solver **solver)
{
    if (!solver)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the place for the solver is NULL");
    nc_arena home = {0};
    nestchol_solver *made = NC_ZEROS(&home, nestchol_solver, 1);
    *solver = NULL;
    const nc_team_owner owner = {recover_after_fork, made};
    if (!made || nc_team_create(&made->ledger, owner, &home, &made->team) != NESTCHOL_OK) {
        nc_arena_free(&home);
        return NESTCHOL_OUT_OF_MEMORY;
    }
    made->home = home;
    made->null_space.arena.ledger = &made->ledger;
    nc_forest_init(&made->forest, &made->ledger);
    made->report = NC_BLANK_REPORT;
    *solver = made;
    return NESTCHOL_OK;
}

void nestchol_destroy(nestchol_solver *solver)
{
    if (!solver)
        return;
    nc_forest_clear(&solver->forest);
    nc_team_destroy(solver->team);
    nc_arena_free(&solver->partition.arena);
    nc_arena_free(&solver->near_null_space.arena);
    nc_forget_null_space(&solver->null_space);
    nc_ledger_trim(&solver->ledger);
    free(solver->json);
    nc_arena home = solver->home;
    nc_arena_free(&home);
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
    solver->watch = (nc_watch){monitor, context};
    return NESTCHOL_OK;
}

void nestchol_cancel(nestchol_solver *solver)
{
    if (solver)
        nc_team_cancel(solver->team);
}

/* Whoever sets one of these wants to see the runtime at work, even on a small matrix. */
static bool asks_for_runtime(const nc_options *options)
{
    return !nc_option_is_auto(options, NC_OPTION_WORKERS) ||
           !nc_option_is_auto(options, NC_OPTION_LEAVES) ||
           !nc_option_is_auto(options, NC_OPTION_SPLIT) || options->given[NC_OPTION_MAPPING] ||
           nc_option_or(options, NC_OPTION_PRESET, 0) != 0 ||
           nc_option_or(options, NC_OPTION_RECORD, 0) != 0 || nc_runtime_is_configured();
}

bool nc_runs_directly(const nestchol_solver *solver, int64_t n, int64_t entries)
{
    return nc_is_one_leaf((double)n, (double)entries) && !solver->partition.data &&
           !asks_for_runtime(&solver->options);
}

static nestchol_status begin(nestchol_solver *solver, bool direct, nc_phase phase)
{
    const nc_options *options = &solver->options;
    const nc_team_wishes wishes = {
        (int)nc_option_or(options, NC_OPTION_WORKERS, 0), direct, solver->continuing,
        nc_option_or(options, NC_OPTION_RECORD, 0) != 0, solver->forest.peers != NULL};
    if (solver->forest.peers && nc_runtime_is_orphan())
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                       "a forked child is no rank, and cannot solve with them");
    solver->ledger.limit =
        (int64_t)nc_option_or(options, NC_OPTION_MEMORY_LIMIT, (double)solver->room);
    solver->ledger.refused = false;
    solver->ledger.thrifty = phase != NC_READING;
    const nestchol_status status = nc_team_begin(solver->team, wishes, phase);
    solver->report.startup_seconds = nc_team_report(solver->team)->startup_seconds;
    return status;
}

nestchol_status nc_begin_call(nestchol_solver *solver, nc_phase phase)
{
    solver->solved = false;
    solver->report.status = begin(solver, solver->direct, phase);
    return solver->report.status;
}

nestchol_status nc_end_call(nestchol_solver *solver, nestchol_status status)
{
    status = nc_conclude(solver->forest.peers, status);
    /* The set-up's temporary pages serve the next phase, and are returned after the first solve
     * unless they are few. */
    solver->ledger.thrifty = false;
    if ((nc_team_phase(solver->team) == NC_SOLVING && !solver->direct) || status != NESTCHOL_OK)
        nc_ledger_trim(&solver->ledger);
    nc_team_end(solver->team);
    const nc_team_facts *facts = nc_team_report(solver->team);
    nestchol_report *report = &solver->report;
    report->status = status;
    report->method = solver->analysed ? nc_method_name(solver->plan.recipe.rule) : "";
    report->reason = solver->analysed ? solver->plan.reason : "";
    if (!solver->forest.peers)
        report->leaves = nc_leaf_count(&solver->forest.tree);
    report->workers = facts->workers;
    report->workers_set_by = facts->workers_set_by;
    report->unused_cores = facts->unused_cores;
    report->scheduler = facts->scheduler;
    report->mapping = nc_option_or(&solver->options, NC_OPTION_MAPPING, 0) ? "dynamic" : "static";
    report->peak_bytes = solver->ledger.peak;
    report->analyse_seconds = facts->seconds[NC_ANALYSING];
    report->factor_seconds = facts->seconds[NC_FACTORING];
    report->solve_seconds = facts->seconds[NC_SOLVING];
    return status;
}

nestchol_status nc_with_workers(nestchol_solver *solver,
                                nestchol_status (*job)(const nc_parallel *parallel, void *context),
                                void *context)
{
    if (!solver)
        return job(&nc_serial, context);
    NC_TRY(begin(solver, false, NC_READING));
    const nestchol_status status = job(nc_team_parallel(solver->team), context);
    nc_team_tidy(solver->team);
    nc_team_end(solver->team);
    return status;
}

nestchol_status nestchol_solve_system(nestchol_solver *solver, const nestchol_matrix *a,
                                      const double *b, double *x)
{
    nestchol_solver *own = NULL;
    if (!solver) {
        NC_TRY(nestchol_create(&own));
        solver = own;
    }
    nestchol_status status = nestchol_analyse(solver, a);
    solver->continuing = true;
    if (status == NESTCHOL_OK)
        status = nestchol_factor(solver);
    if (status == NESTCHOL_OK)
        status = nestchol_solve(solver, 1, b, NULL, 0, x);
    solver->continuing = false;
    nestchol_destroy(own);
    return status;
}
