#include "solver/planning.h"

#include "policy/ladder.h"
#include "runtime/factor_graph.h"
#include "solver/operations.h"
#include "solver/quality.h"
#include "solver/spread.h"

/* One climb on the ladder, with the matrix at hand. */
typedef struct climb {
    nestchol_solver *solver;
    nc_matrix *matrix;
    nc_situation situation;
} climb;

static climb begin_climb(nestchol_solver *solver, nc_matrix *matrix)
{
    const nc_executor_facts *executor = nc_executor_report(solver->executor);
    const nc_reducer *reducer = nc_solver_reducer(solver);
    return (climb){solver,
                   matrix,
                   {&solver->options,
                    solver->partition.data,
                    {(double)solver->report.n, (double)solver->report.nnz},
                    matrix->features,
                    .diagonal = solver->survey.most_coupling == 0,
                    .workers = executor->workers,
                    .swap_limit = (double)executor->swap_limit,
                    .part = reducer ? reducer->part : 0,
                    .parts = reducer ? reducer->parts : 1,
                    .frame = nc_solver_frame(solver)}};
}

/* ---- Building what a plan asks for ---- */

/* The first tree also gives the estimate of the exact factor's operations. */
static nestchol_status dissect(const climb *c)
{
    nc_plan *plan = &c->solver->plan;
    NC_TRY(nc_dissect_matrix(c->solver, c->matrix));
    if (plan->exact_flops == 0) {
        double flops = nc_estimate_flops(&c->solver->data.tree, c->situation.size,
                                         c->situation.features.expander);
        NC_TRY(nc_reduce(nc_solver_reducer(c->solver), NC_SUM, &flops, 1));
        plan->exact_flops = flops;
    }
    nc_set_expectations(&c->situation, plan);
    return NESTCHOL_OK;
}

static nc_exact_count count_exact(const climb *c)
{
    return nc_count_exact(&c->solver->data.tree, c->solver->data.facts);
}

/* An exact plan may find that it needs a better tree: by the estimate, and then by the count. */
static nestchol_status fill(const climb *c)
{
    nestchol_solver *solver = c->solver;
    nc_plan *plan = &solver->plan;
    if (!plan->recipe.rule->exact)
        return nc_fill_tree(solver, c->matrix);
    if (nc_refine_ordering(&c->situation, plan))
        NC_TRY(nc_dissect_matrix(solver, c->matrix));
    NC_TRY(nc_fill_tree(solver, c->matrix));
    if (nc_refine_leaves(&c->situation, nc_leaf_count(&solver->data.tree),
                         count_exact(c).leaf_bytes, plan)) {
        NC_TRY(nc_dissect_matrix(solver, c->matrix));
        NC_TRY(nc_fill_tree(solver, c->matrix));
    }
    const nc_exact_count own = count_exact(c);
    double sums[] = {own.flops, own.entries};
    NC_TRY(nc_reduce(nc_solver_reducer(solver), NC_SUM, sums, 2));
    nc_choose_precision(&c->situation, (nc_exact_count){sums[0], .entries = sums[1]}, plan);
    return NESTCHOL_OK;
}

/* ---- Trials ---- */

static int watch_probe(void *context, int64_t iteration, double residual)
{
    (void)context;
    return nc_probe_lags(iteration, residual);
}

static nestchol_status probe(const climb *c, bool *gained)
{
    nestchol_solver *solver = c->solver;
    nc_arena *arena = &c->matrix->arena;
    const nc_mark mark = nc_arena_mark(arena);
    double *b;
    NC_TRY(nc_recall_diagonal(solver, arena, &b));
    for (int32_t i = 0; i < nc_owned(solver); i++)
        b[i] = (nc_uniform(2, (uint64_t)i) - 0.5) * sqrt(b[i]) / sqrt(solver->multiplier);
    NC_TRY(nc_run_factorization(solver->executor, &solver->data, &solver->plan.recipe));
    nc_magnitude magnitude;
    NC_TRY(nc_measure_vector(solver, b, "a probe", &magnitude));
    const nc_goal goal = {.residual = NC_PROBE_GAIN, .preconditioned = NC_PROBE_GAIN, .start = 1};
    nc_rhs rhs = nc_make_rhs(b, magnitude, NULL, 0, goal);
    NC_TRY(nc_run_krylov(solver, &rhs, 1,
                         (nc_run_settings){{NC_PROBE_STEPS, 0}, .watch.monitor = watch_probe}));
    nc_arena_rewind(arena, mark);
    *gained = rhs.outcome.ending == NC_REACHED;
    return NESTCHOL_OK;
}

static nestchol_status try_by_probe(const climb *c, bool *passed)
{
    bool gained = c->situation.diagonal;
    NC_TRY(fill(c));
    if (!gained)
        NC_TRY(probe(c, &gained));
    *passed = nc_pass_probe(&c->situation, gained, &c->solver->plan);
    return NESTCHOL_OK;
}

/* Any amount fits where blocks are swapped to disk. */
static bool fits_in_memory(const climb *c, double bytes)
{
    nc_ledger *ledger = &c->solver->ledger;
    if (ledger->limit == 0 || c->situation.swap_limit > 0)
        return true;
    if (bytes > (double)(ledger->limit - ledger->held))
        nc_ledger_trim(ledger);
    return bytes <= (double)(ledger->limit - ledger->held);
}

static nestchol_status try_by_count(const climb *c, bool *passed)
{
    nc_plan *plan = &c->solver->plan;
    const bool counted = nc_is_worth_counting(&c->situation, plan);
    double excess_bytes = 0;
    if (counted) {
        NC_TRY(fill(c));
        const double bytes = nc_exact_bytes(count_exact(c), plan->recipe.single);
        excess_bytes = fits_in_memory(c, bytes) ? 0 : bytes;
        NC_TRY(nc_reduce(nc_solver_reducer(c->solver), NC_MOST, &excess_bytes, 1));
    }
    *passed = nc_pass_count(&c->situation, counted, excess_bytes, plan);
    return NESTCHOL_OK;
}

/* Follow the plan or, if it fails its trial, those that come after it. */
static nestchol_status follow(const climb *c, nc_plan plan)
{
    c->solver->plan = plan;
    for (bool passed = false; !passed;) {
        const nc_trial trial = c->solver->plan.trial;
        NC_TRY(dissect(c));
        if (trial == NC_NO_TRIAL)
            return fill(c);
        NC_TRY((trial == NC_PROBE ? try_by_probe : try_by_count)(c, &passed));
    }
    return NESTCHOL_OK;
}

/* ---- The memory limit ---- */

/* Whether `status` says that the limit has stopped `auto`, in any process. They agree on the status
 * first. */
static bool was_refused(nestchol_solver *solver, nestchol_status *status)
{
    nc_reducer *reducer = nc_solver_reducer(solver);
    *status = nc_conclude(reducer, *status);
    if (*status != NESTCHOL_OUT_OF_MEMORY || !solver->plan.automatic)
        return false;
    double any = atomic_exchange(&solver->ledger.refused, false);
    return nc_reduce(reducer, NC_MOST, &any, 1) == NESTCHOL_OK && any != 0;
}

static nestchol_status follow_within_limit(const climb *c, nc_plan plan)
{
    const nc_mark mark = nc_arena_mark(&c->matrix->arena);
    nestchol_status status = follow(c, plan);
    if (!was_refused(c->solver, &status))
        return status;
    nc_executor_tidy(c->solver->executor);
    nc_arena_rewind(&c->matrix->arena, mark);
    return follow(c, nc_last_resort(&c->situation, c->solver->plan));
}

static void drop_factor(nestchol_solver *solver)
{
    solver->stage = NC_ANALYSED;
    nc_executor_tidy(solver->executor);
    nc_free_blocks(&solver->data, NC_FACTORS);
    nc_free_blocks(&solver->data, NC_VECTORS);
}

/* Go on with another plan on the same tree and summands, and free what only the old one needed. */
static void settle(nestchol_solver *solver, nc_plan plan)
{
    solver->plan = plan;
    if (!plan.recipe.rule->analyse)
        nc_free_blocks(&solver->data, NC_SYMBOLIC);
    if (nc_factor_is_local(solver))
        nc_free_blocks(&solver->data, NC_COARSE);
}

nestchol_status nc_choose_plan(nestchol_solver *solver, nc_matrix *matrix)
{
    const climb c = begin_climb(solver, matrix);
    return follow_within_limit(&c, nc_first_plan(&c.situation));
}

nestchol_status nc_escalate(nestchol_solver *solver, double iterations)
{
    nc_matrix matrix = {.arena.ledger = &solver->ledger};
    drop_factor(solver);
    nestchol_status status = nc_recall_matrix(solver, &matrix);
    if (was_refused(solver, &status)) {
        settle(solver, nc_settled_plan(solver->plan));
        status = NESTCHOL_OK;
    } else if (status == NESTCHOL_OK) {
        const climb c = begin_climb(solver, &matrix);
        status = follow_within_limit(&c, nc_stronger_plan(&c.situation, solver->plan, iterations));
    }
    nc_arena_free(&matrix.arena);
    return status;
}

nestchol_status nc_retreat_if_refused(nestchol_solver *solver, nestchol_status status,
                                      bool *retreated)
{
    *retreated = was_refused(solver, &status) && nc_has_leaner_plan(&solver->plan) &&
                 solver->stage != NC_NO_MATRIX;
    if (!*retreated)
        return status;
    drop_factor(solver);
    settle(solver, nc_leaner_plan(&solver->options, solver->plan));
    return NESTCHOL_OK;
}
