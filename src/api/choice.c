/* The method `auto`: which plan comes first, and which follows when one is too slow or too big.
 *
 * In rising cost the plans are the diagonal, `sample`, `drop` with a falling tolerance, and
 * `exact`. Every test here is on counts, never on the clock, so that runs repeat. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "api/lanes.h"
#include "base/numbers.h"

/* Entries of A: below the first nothing beats `exact`, and above the second a doubtful try of
 * `sample` costs little beside the other plans. */
static const double SMALL = 2e4, LARGE = 1e6;

/* Operations for each entry of A up to which `exact` is cheaper than `drop` usually is. */
static const double CHEAP_FLOPS = 3e4;

static const double LEAST_DROP_TOL = 2e-4;
static const double LEAST_PATIENCE = 40;

/* The diagonal is enough if it gains three digits in PROBE_STEPS iterations. */
static const double PROBE_GAIN = 1e-3;
enum { PROBE_STEPS = 56, PROBE_GLANCE = 8 };

static nc_problem problem_of(const nestchol_solver *solver, const nc_input *input)
{
    return (nc_problem){&solver->options,
                        solver->partition.data,
                        (double)solver->report.n,
                        (double)solver->report.nnz,
                        nc_team_report(solver->team)->workers,
                        input->model.tangled,
                        solver->forest.peers};
}

__attribute__((format(printf, 2, 3))) static void add_reason(nc_plan *plan, const char *format, ...)
{
    size_t used = strlen(plan->reason);
    if (used > 0 && used + 3 < sizeof plan->reason)
        used += (size_t)sprintf(plan->reason + used, "; ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(plan->reason + used, sizeof plan->reason - used, format, arguments);
    va_end(arguments);
}

static nestchol_status plant(nestchol_solver *solver, nc_input *input, nc_rule rule)
{
    const nc_problem problem = problem_of(solver, input);
    nc_make_plan(&problem, rule, &solver->plan);
    NC_TRY(nc_plant_tree(solver, input));
    if (solver->plan.exact_flops > 0)
        return NESTCHOL_OK;
    solver->plan.exact_flops = nc_estimate_flops(&problem, &solver->forest.tree);
    return nc_reduce(solver->forest.peers, NC_SUM, &solver->plan.exact_flops, 1);
}

static bool suits_sample(const nestchol_solver *solver, const nc_model *model)
{
    if ((double)solver->report.nnz > LARGE)
        return model->block_size <= 3 && model->repulsion < 0.6 && model->deficit < 0.02;
    return model->block_size == 1 && model->repulsion < 0.2 && model->deficit < 0.005;
}

/* Follow an inexact plan, with patience for as many iterations as the next plan would cost. */
static nestchol_status follow(nestchol_solver *solver, nc_input *input, nc_rule rule)
{
    const nc_problem problem = problem_of(solver, input);
    nc_plan *plan = &solver->plan;
    NC_TRY(plant(solver, input, rule));
    const double price =
        nc_exact_cost(&problem, plan->exact_flops) / nc_iteration_cost(&problem, rule);
    /* Only a probe vouches for the diagonal, and `auto` takes it unprobed as its last plan. */
    plan->blind = rule == NC_DROP || (rule == NC_DIAGONAL && plan->last) ||
                  (rule == NC_SAMPLE && !suits_sample(solver, &input->model));
    plan->patience = plan->last ? 0 : fmax(LEAST_PATIENCE, fmin(price, NC_MOST_PATIENCE));
    return nc_fill_tree(solver, input);
}

/* Go on from a tree that was planted for `exact`. */
static nestchol_status finish_exact(nestchol_solver *solver, nc_input *input)
{
    const nc_problem problem = problem_of(solver, input);
    solver->plan.patience = 0;
    solver->plan.blind = false;
    if (solver->forest.tree.count > 1 && nc_refine_exact_plan(&problem, &solver->plan))
        NC_TRY(nc_plant_tree(solver, input));
    return nc_fill_tree(solver, input);
}

/* Follow `exact` if it fits in memory and takes at most `most_flops`, and say whether it did. */
static nestchol_status try_exact(nestchol_solver *solver, nc_input *input, double most_flops,
                                 bool *taken)
{
    nc_plan *plan = &solver->plan;
    double bytes = -1;
    *taken = false;
    NC_TRY(plant(solver, input, NC_EXACT));
    /* An estimate can be far too high, so a small matrix is ordered to get the true count. */
    if (plan->exact_flops <= 2 * most_flops || (double)solver->report.nnz <= LARGE) {
        NC_TRY(finish_exact(solver, input));
        nc_count_exact(&solver->forest, &plan->exact_flops, &bytes);
        NC_TRY(nc_reduce(solver->forest.peers, NC_SUM, &plan->exact_flops, 1));
    }
    if (solver->ledger.limit > 0 && bytes > (double)(solver->ledger.limit - solver->ledger.held))
        nc_ledger_trim(&solver->ledger);
    const double room =
        solver->ledger.limit > 0 ? (double)(solver->ledger.limit - solver->ledger.held) : INFINITY;
    double too_many = bytes > room ? bytes : 0;
    NC_TRY(nc_reduce(solver->forest.peers, NC_MOST, &too_many, 1));
    if (too_many > 0) {
        plan->exact_flops = INFINITY;
        add_reason(plan, "the exact factor needs %.3g bytes, over the memory limit", too_many);
        return NESTCHOL_OK;
    }
    *taken = bytes >= 0 && plan->exact_flops <= most_flops;
    add_reason(plan, "the exact factor takes %s %.2g operations", *taken ? "only" : "as many as",
               plan->exact_flops);
    return NESTCHOL_OK;
}

static nestchol_status choose_factor(nestchol_solver *solver, nc_input *input)
{
    if (suits_sample(solver, &input->model)) {
        add_reason(&solver->plan, "the matrix is close to a graph Laplacian%s",
                   input->model.block_size > 1 ? " in each component" : "");
        return follow(solver, input, NC_SAMPLE);
    }
    bool taken;
    NC_TRY(try_exact(solver, input, CHEAP_FLOPS * (double)solver->report.nnz, &taken));
    return taken ? NESTCHOL_OK : follow(solver, input, NC_DROP);
}

static int glance(void *context, int64_t iteration, double residual)
{
    (void)context;
    return iteration % PROBE_GLANCE == 0 &&
           residual > 1.5 * pow(PROBE_GAIN, (double)iteration / PROBE_STEPS);
}

/* Try the diagonal on a random right-hand side. */
static nestchol_status probe_diagonal(nestchol_solver *solver, nc_input *input, bool *enough)
{
    const nc_csr *a = &input->a;
    NC_TRY(follow(solver, input, NC_DIAGONAL));
    *enough = solver->survey.most_coupling == 0;
    if (*enough)
        return NESTCHOL_OK;
    const nc_mark mark = nc_arena_mark(&input->arena);
    double *b = NC_ZEROS(&input->arena, double, a->n);
    NC_CHECK(&input->arena);
    for (const nc_summand *s = solver->forest.summands;
         s < solver->forest.summands + solver->forest.tree.count; s++)
        for (int32_t k = 0; k < s->own; k++)
            b[s->original[k]] = (nc_uniform(2, (uint64_t)s->original[k]) - 0.5) /
                                sqrt(s->inverse_diagonal[k]) / sqrt(solver->multiplier);
    NC_TRY(nc_forest_factor(solver->team, &solver->forest, &solver->plan.recipe));
    nc_magnitude magnitude;
    NC_TRY(nc_measure_vector(solver, b, "a probe", &magnitude));
    const nc_goal goal = {.residual = PROBE_GAIN, .preconditioned = PROBE_GAIN, .start = 1};
    nc_lane lane = nc_make_lane(b, magnitude, NULL, 0, goal);
    NC_TRY(nc_run_lanes(solver, &lane, 1, (nc_run){{PROBE_STEPS, 0}, .watch = {glance, NULL}}));
    nc_arena_rewind(&input->arena, mark);
    *enough = lane.outcome.ending == NC_REACHED;
    return NESTCHOL_OK;
}

static nestchol_status choose_automatically(nestchol_solver *solver, nc_input *input)
{
    bool done = false;
    if ((double)solver->report.nnz <= SMALL && solver->survey.most_coupling > 0) {
        add_reason(&solver->plan, "the matrix is small");
        NC_TRY(try_exact(solver, input, INFINITY, &done));
        return done ? NESTCHOL_OK : follow(solver, input, NC_DROP);
    }
    /* Rows that sum to zero mean small eigenvalues, unless the graph is an expander. So do rows
     * that are nearly parallel. */
    if ((input->model.balanced < 0.25 && input->model.bound == 0) || input->model.tangled)
        NC_TRY(probe_diagonal(solver, input, &done));
    if (!done)
        return choose_factor(solver, input);
    add_reason(&solver->plan,
               "the matrix is so well conditioned that all but the diagonal is dropped");
    return NESTCHOL_OK;
}

/* Whether `status` says that the memory limit has stopped `auto`, on any rank. The ranks agree on
 * the status first. */
static bool was_refused(nestchol_solver *solver, nestchol_status *status)
{
    nc_peers *peers = solver->forest.peers;
    *status = nc_conclude(peers, *status);
    if (*status != NESTCHOL_OUT_OF_MEMORY || !solver->automatic)
        return false;
    double any = atomic_exchange(&solver->ledger.refused, false);
    return nc_reduce(peers, NC_MOST, &any, 1) == NESTCHOL_OK && any != 0;
}

/* `status` is that of following some plan. If it did not fit in memory, follow the diagonal. */
static nestchol_status or_else_diagonal(nestchol_solver *solver, nc_input *input, nc_mark mark,
                                        nestchol_status status)
{
    if (!was_refused(solver, &status))
        return status;
    add_reason(&solver->plan, "then the analysis passed the memory limit");
    nc_team_tidy(solver->team);
    nc_arena_rewind(&input->arena, mark);
    solver->plan.last = true;
    return follow(solver, input, NC_DIAGONAL);
}

nestchol_status nc_choose_plan(nestchol_solver *solver, nc_input *input)
{
    const nc_mark mark = nc_arena_mark(&input->arena);
    solver->automatic = nc_option_is_auto(&solver->options, NC_OPTION_METHOD);
    solver->plan = (nc_plan){.last = !solver->automatic};
    if (solver->automatic)
        return or_else_diagonal(solver, input, mark, choose_automatically(solver, input));
    const nc_rule rule = (nc_rule)nc_option_or(&solver->options, NC_OPTION_METHOD, 0);
    add_reason(&solver->plan, "it was asked for");
    if (rule != NC_EXACT)
        return follow(solver, input, rule);
    NC_TRY(plant(solver, input, rule));
    return finish_exact(solver, input);
}

static nestchol_status choose_stronger(nestchol_solver *solver, nc_input *input, double iterations)
{
    nc_plan *plan = &solver->plan;
    const nc_factor_recipe old = plan->recipe;
    if (old.rule == NC_DIAGONAL)
        return choose_factor(solver, input);
    const nc_problem problem = problem_of(solver, input);
    const bool tightest = old.rule == NC_DROP && old.drop_tol <= LEAST_DROP_TOL;
    /* A tighter `drop` may itself be too slow, so it is given credit for a few times the cost. */
    const double going_on =
        fmin(iterations, 4 * NC_MOST_PATIENCE) * nc_iteration_cost(&problem, old.rule);
    const double most_flops = fmax(45 * going_on * (plan->stage + 1), CHEAP_FLOPS * problem.nnz);
    bool taken = false;
    if (isfinite(plan->exact_flops))
        NC_TRY(try_exact(solver, input, tightest ? INFINITY : most_flops, &taken));
    if (taken)
        return NESTCHOL_OK;
    plan->last = tightest;
    NC_TRY(follow(solver, input, NC_DROP));
    if (old.rule == NC_DROP)
        nc_set_drop_tol(&solver->options, tightest ? old.drop_tol : old.drop_tol / 10,
                        &plan->recipe);
    return NESTCHOL_OK;
}

static void drop_factor(nestchol_solver *solver)
{
    solver->factored = false;
    nc_team_tidy(solver->team);
    nc_store_free(&solver->forest.factor_store);
    nc_store_free(&solver->forest.vector_store);
}

/* Change the rule for good, on the tree and the summands as they are, which needs no memory. Those
 * for `exact` serve `drop` too, and any serve the diagonal. */
static void settle_for(nestchol_solver *solver, nc_rule rule)
{
    nc_plan *plan = &solver->plan;
    plan->recipe.rule = rule;
    nc_set_drop_tol(&solver->options, NC_USUAL_DROP_TOL, &plan->recipe);
    plan->last = true;
    plan->blind = rule != NC_EXACT;
    plan->patience = 0;
    nc_store_free(&solver->forest.symbolic_store);
    if (rule == NC_DIAGONAL) {
        solver->forest.coarse.modes = 0;
        nc_store_free(&solver->forest.coarse_store);
    }
}

nestchol_status nc_escalate(nestchol_solver *solver, double iterations)
{
    const nc_rule rule = solver->plan.recipe.rule;
    add_reason(&solver->plan, "then %s converged too slowly",
               rule == NC_DIAGONAL ? "the diagonal" : nc_method_name(rule));
    nc_input input = {.arena = {.ledger = &solver->ledger}};
    drop_factor(solver);
    nestchol_status status = nc_recall_input(solver, &input);
    const nc_mark mark = nc_arena_mark(&input.arena);
    if (was_refused(solver, &status)) {
        add_reason(&solver->plan, "then the analysis passed the memory limit");
        settle_for(solver, rule);
        status = NESTCHOL_OK;
    } else if (status == NESTCHOL_OK) {
        status =
            or_else_diagonal(solver, &input, mark, choose_stronger(solver, &input, iterations));
    }
    nc_arena_free(&input.arena);
    solver->plan.stage++;
    return status;
}

/* There are at most two steps down: to the usual `drop`, and to the diagonal. */
nestchol_status nc_retreat_if_refused(nestchol_solver *solver, nestchol_status status,
                                      bool *retreated)
{
    const nc_factor_recipe old = solver->plan.recipe;
    *retreated = was_refused(solver, &status) && old.rule != NC_DIAGONAL && solver->analysed;
    if (!*retreated)
        return status;
    add_reason(&solver->plan, "then %s passed the memory limit", nc_method_name(old.rule));
    const bool tight =
        old.rule == NC_EXACT || (old.rule == NC_DROP && old.drop_tol < NC_USUAL_DROP_TOL);
    drop_factor(solver);
    settle_for(solver, tight ? NC_DROP : NC_DIAGONAL);
    return NESTCHOL_OK;
}
