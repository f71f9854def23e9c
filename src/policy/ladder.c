#include "policy/ladder.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Entries of A: below the first nothing beats `exact`, and above the second a doubtful try of
 * `sample` costs little beside the other plans. */
static const double SMALL = 2e4, LARGE = 1e6;

/* Operations for each entry of A up to which `exact` is cheaper than `drop` usually is. */
static const double CHEAP_FLOPS = 3e4;

static const double LEAST_DROP_TOL = 2e-4;
static const double LEAST_PATIENCE = 40;

/* In the order of the choices of the option "method". */
static const nc_rule *const RULES[] = {&nc_drop_rule, &nc_sample_rule, &nc_exact_rule,
                                       &nc_diagonal_rule};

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

/* ---- The rungs ---- */

static void take(const nc_situation *situation, const nc_rule *rule, nc_trial trial, nc_plan *plan)
{
    nc_use_rule(situation, rule, plan);
    plan->trial = trial;
}

static void try_exact(const nc_situation *situation, double most_flops, nc_plan *plan)
{
    take(situation, &nc_exact_rule, NC_COUNT, plan);
    plan->most_flops = most_flops;
    if (situation->size.entries > LARGE)
        nc_start_on_cheap_tree(situation, plan);
}

static void take_drop(const nc_situation *situation, nc_plan *plan)
{
    take(situation, &nc_drop_rule, NC_NO_TRIAL, plan);
    if (plan->next_drop_tol > 0)
        nc_set_drop_tol(situation->options, plan->next_drop_tol, &plan->recipe);
}

static bool suits_sample(const nc_situation *situation)
{
    const nc_features *f = &situation->features;
    if (situation->size.entries > LARGE)
        return f->model.fields.count <= 3 && f->positive < 0.6 && f->deficit < 0.02;
    return f->model.fields.count == 1 && f->positive < 0.2 && f->deficit < 0.005;
}

/* The rung above the diagonal. */
static void take_a_factor(const nc_situation *situation, nc_plan *plan)
{
    if (!suits_sample(situation)) {
        try_exact(situation, CHEAP_FLOPS * situation->size.entries, plan);
        return;
    }
    add_reason(plan, "the matrix is close to a graph Laplacian%s",
               situation->features.model.fields.count > 1 ? " in each field" : "");
    take(situation, &nc_sample_rule, NC_NO_TRIAL, plan);
}

/* Rows that sum to zero mean small eigenvalues, unless the graph is an expander. So do rows that
 * are nearly parallel. */
static bool may_be_well_conditioned(const nc_features *features)
{
    return (features->balanced < 0.25 && features->tied == 0) || features->expander;
}

nc_plan nc_first_plan(const nc_situation *situation)
{
    const int method = (int)nc_option_or(situation->options, NC_OPTION_METHOD, -1);
    nc_plan plan = {.automatic = method < 0, .last = method >= 0};
    if (!plan.automatic) {
        add_reason(&plan, "it was asked for");
        take(situation, RULES[method], NC_NO_TRIAL, &plan);
    } else if (situation->size.entries <= SMALL && !situation->diagonal) {
        add_reason(&plan, "the matrix is small");
        try_exact(situation, INFINITY, &plan);
    } else if (may_be_well_conditioned(&situation->features)) {
        take(situation, &nc_diagonal_rule, NC_PROBE, &plan);
    } else {
        take_a_factor(situation, &plan);
    }
    return plan;
}

/* An inexact plan has patience for as many iterations as the exact one would cost. Only a probe
 * vouches for the diagonal, and a last plan has had none. */
void nc_set_expectations(const nc_situation *situation, nc_plan *plan)
{
    const nc_rule *rule = plan->recipe.rule;
    const double price = nc_exact_cost(situation->size, plan->exact_flops) /
                         nc_iteration_cost(rule, situation->size);
    plan->patience =
        plan->last || rule->exact ? 0 : fmax(LEAST_PATIENCE, fmin(price, NC_MOST_PATIENCE));
    const bool vouched_for = rule->exact || (rule == &nc_diagonal_rule && !plan->last) ||
                             (rule == &nc_sample_rule && suits_sample(situation));
    plan->blind = !vouched_for;
}

/* ---- Trials ---- */

bool nc_probe_lags(int64_t iteration, double residual)
{
    enum { BETWEEN_LOOKS = 8 };
    return iteration % BETWEEN_LOOKS == 0 &&
           residual > 1.5 * pow(NC_PROBE_GAIN, (double)iteration / NC_PROBE_STEPS);
}

bool nc_pass_probe(const nc_situation *situation, bool gained, nc_plan *plan)
{
    if (gained)
        add_reason(plan, "the matrix is so well conditioned that all but the diagonal is dropped");
    else
        take_a_factor(situation, plan);
    return gained;
}

/* An estimate can be far too high, so a small matrix is ordered to get the true count. */
bool nc_is_worth_counting(const nc_situation *situation, const nc_plan *plan)
{
    return plan->exact_flops <= 2 * plan->most_flops || situation->size.entries <= LARGE;
}

bool nc_pass_count(const nc_situation *situation, bool counted, double excess_bytes, nc_plan *plan)
{
    const bool passed = counted && excess_bytes == 0 && plan->exact_flops <= plan->most_flops;
    if (excess_bytes > 0) {
        plan->exact_flops = INFINITY;
        add_reason(plan, "the exact factor needs %.3g bytes, over the memory limit", excess_bytes);
    } else {
        add_reason(plan, "the exact factor takes %s %.2g operations",
                   passed ? "only" : "as many as", plan->exact_flops);
    }
    if (!passed)
        take_drop(situation, plan);
    return passed;
}

/* ---- Setbacks ---- */

static void blame_slowness(nc_plan *plan)
{
    const nc_rule *rule = plan->recipe.rule;
    add_reason(plan, "then %s%s converged too slowly", rule == &nc_diagonal_rule ? "the " : "",
               rule->name);
    plan->slow_plans++;
}

nc_plan nc_stronger_plan(const nc_situation *situation, nc_plan plan, double iterations)
{
    const nc_recipe slow = plan.recipe;
    blame_slowness(&plan);
    if (slow.rule == &nc_diagonal_rule) {
        take_a_factor(situation, &plan);
        return plan;
    }
    plan.last = slow.rule == &nc_drop_rule && slow.drop_tol <= LEAST_DROP_TOL;
    if (slow.rule == &nc_drop_rule)
        plan.next_drop_tol = plan.last ? slow.drop_tol : slow.drop_tol / 10;
    /* A tighter `drop` may itself be too slow, so `exact` may cost a few times as much as that. */
    const double going_on =
        fmin(iterations, 4 * NC_MOST_PATIENCE) * nc_iteration_cost(slow.rule, situation->size);
    const double most_flops =
        fmax(nc_flops_in(going_on) * plan.slow_plans, CHEAP_FLOPS * situation->size.entries);
    if (isfinite(plan.exact_flops))
        try_exact(situation, plan.last ? INFINITY : most_flops, &plan);
    else
        take_drop(situation, &plan);
    return plan;
}

/* The summands for `exact` serve `drop` too, and any serve the diagonal. */
static void settle_for(const nc_rule *rule, nc_plan *plan)
{
    plan->recipe.rule = rule;
    plan->recipe.single = plan->recipe.single && rule->exact;
    plan->trial = NC_NO_TRIAL;
    plan->last = true;
    plan->blind = !rule->exact;
    plan->patience = 0;
}

nc_plan nc_settled_plan(nc_plan plan)
{
    blame_slowness(&plan);
    add_reason(&plan, "then the analysis passed the memory limit");
    settle_for(plan.recipe.rule, &plan);
    return plan;
}

nc_plan nc_last_resort(const nc_situation *situation, nc_plan plan)
{
    add_reason(&plan, "then the analysis passed the memory limit");
    plan.last = true;
    take(situation, &nc_diagonal_rule, NC_NO_TRIAL, &plan);
    return plan;
}

nc_plan nc_plan_in_doubles(nc_plan plan, const char *cause)
{
    add_reason(&plan, "then it went from floats to doubles, since %s", cause);
    plan.recipe.single = false;
    return plan;
}

bool nc_has_leaner_plan(const nc_plan *plan)
{
    return plan->automatic && plan->recipe.rule != &nc_diagonal_rule;
}

/* There are at most two steps down: to the usual `drop`, and to the diagonal. */
nc_plan nc_leaner_plan(const nc_options *options, nc_plan plan)
{
    const nc_rule *rule = plan.recipe.rule;
    const double usual = nc_drop_rule.usual_drop_tol;
    const bool tight = rule->exact || (rule == &nc_drop_rule && plan.recipe.drop_tol < usual);
    add_reason(&plan, "then %s passed the memory limit", rule->name);
    settle_for(tight ? &nc_drop_rule : &nc_diagonal_rule, &plan);
    nc_set_drop_tol(options, usual, &plan.recipe);
    return plan;
}
