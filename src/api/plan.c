#include "api/plan.h"

#include <math.h>

#include "base/numbers.h"
#include "factor/exact.h"

/* With its halo, a leaf of this size still has 16-bit indices, and its vector stays in cache. */
static const double LEAF_UNKNOWNS = 52000;

/* Less work than this, in entries, is not worth a leaf of its own. */
static const double LEAF_WORK = 2.5e5;

/* Operations for each entry of A from which SCOTCH pays: at the top, and all the way down. */
static const double FLOPS_FOR_TOP = 4e3, FLOPS_FOR_FULL = 3e4;

const char *nc_method_name(nc_rule rule)
{
    static const char *const names[] = {[NC_DROP] = "drop",
                                        [NC_SAMPLE] = "sample",
                                        [NC_EXACT] = "exact",
                                        [NC_DIAGONAL] = "diagonal"};
    return names[rule];
}

static double work_of(double n, double nnz)
{
    return nnz + 8 * n;
}

bool nc_is_one_leaf(double n, double nnz)
{
    return work_of(n, nnz) < 2 * LEAF_WORK;
}

/* A multiple of the workers, and several each, for balance. */
static double automatic_leaves(const nc_problem *problem, nc_rule rule)
{
    const double workers = problem->workers, ranks = problem->peers ? problem->peers->count : 1;
    const double work = work_of(problem->n, problem->nnz) / ranks;
    const double each = rule == NC_EXACT ? 2 : 4;
    double leaves = workers == 1 ? 1
                                 : fmin(each * workers,
                                        floor(work / (rule == NC_DIAGONAL ? 4 : 1) / LEAF_WORK));
    if (rule != NC_EXACT && (rule != NC_DIAGONAL || leaves > 1))
        leaves = fmax(leaves, ceil(problem->n / ranks / LEAF_UNKNOWNS));
    if (leaves > workers)
        leaves = workers * ceil(leaves / workers);
    return problem->tangled ? 1 : fmax(1, fmin(leaves, 16384));
}

/* Rejecting pivots costs fill, and buys a bound of tau kappa^2 on the amplified error. Under
 * tau = 1e-4 that bound is small enough, and kappa grows to keep it. */
static double automatic_kappa(double drop_tol)
{
    return fmin(5 * sqrt(fmax(1e-4 / drop_tol, 1)), 1e30);
}

void nc_set_drop_tol(const nc_options *options, double drop_tol, nc_factor_recipe *recipe)
{
    recipe->drop_tol = drop_tol;
    recipe->kappa = nc_option_or(options, NC_OPTION_KAPPA, automatic_kappa(drop_tol));
    recipe->precise = drop_tol < (recipe->rule == NC_SAMPLE ? 1e-3 : 1e-5);
}

static void set_dissection(const nc_problem *problem, nc_dissection usual, nc_plan *plan)
{
    const nc_options *options = problem->options;
    const nc_rule rule = plan->recipe.rule;
    const nc_dissection dissection =
        (nc_dissection)nc_option_or(options, NC_OPTION_DISSECTION, usual);
    const nc_ordering ordering = dissection == NC_FULL                        ? NC_ORDER_ND
                                 : rule == NC_SAMPLE && !plan->recipe.precise ? NC_ORDER_NATURAL
                                                                              : NC_ORDER_AMD;
    plan->splitting.clustered = dissection == NC_CLUSTERED;
    plan->recipe.ordering = rule == NC_DIAGONAL
                                ? NC_ORDER_NATURAL
                                : (nc_ordering)nc_option_or(options, NC_OPTION_ORDERING, ordering);
}

void nc_make_plan(const nc_problem *problem, nc_rule rule, nc_plan *plan)
{
    const nc_options *options = problem->options;
    const bool sample = rule == NC_SAMPLE, thesis = nc_option_or(options, NC_OPTION_PRESET, 0) != 0;
    plan->recipe = (nc_factor_recipe){
        .rule = rule,
        .isa = (nc_isa)fmin(nc_option_or(options, NC_OPTION_ISA, NC_AVX512), nc_best_isa())};
    const double usual = sample ? 0.02 : NC_USUAL_DROP_TOL;
    nc_set_drop_tol(options, nc_option_or(options, NC_OPTION_DROP_TOL, usual), &plan->recipe);
    const double split =
        nc_option_or(options, NC_OPTION_SPLIT, thesis ? 1.25 * problem->workers : 0);
    const double leaves = split > 0 ? 0 : automatic_leaves(problem, rule);
    plan->splitting =
        (nc_splitting){.leaves = (int32_t)nc_option_or(options, NC_OPTION_LEAVES, leaves),
                       .split = split,
                       .part = problem->partition,
                       .seed = (uint64_t)nc_option_or(options, NC_OPTION_SEED, 0)};
    if (problem->peers) { /* what the user asks for is for all ranks together */
        const int32_t ranks = problem->peers->count;
        if (!nc_option_is_auto(options, NC_OPTION_LEAVES))
            plan->splitting.leaves = (plan->splitting.leaves + ranks - 1) / ranks;
        if (!nc_option_is_auto(options, NC_OPTION_SPLIT))
            plan->splitting.split /= ranks;
        plan->splitting.seed += (uint64_t)problem->peers->rank << 32;
        plan->splitting.frame = &problem->peers->frame;
    }
    set_dissection(problem, NC_CLUSTERED, plan);
}

bool nc_refine_exact_plan(const nc_problem *problem, nc_plan *plan)
{
    const double flops = plan->exact_flops / fmax(problem->nnz, 1);
    const bool clustered = plan->splitting.clustered;
    if (flops > FLOPS_FOR_TOP && !problem->tangled)
        set_dissection(problem, flops > FLOPS_FOR_FULL ? NC_FULL : NC_TOP, plan);
    return clustered != plan->splitting.clustered && !problem->partition;
}

/* Nested dissection spends a constant multiple of its top separators' cubes. Without separators
 * to go by, the guess is that of a plane mesh. */
double nc_estimate_flops(const nc_problem *problem, const nc_tree *tree)
{
    double flops = tree->count == 1 && tree->n == problem->n ? 4 * pow(problem->nnz, 1.5) : 0;
    for (const nc_node *node = tree->node; node < tree->node + tree->count; node++)
        flops += nc_is_leaf(node) ? 0 : 2 * pow(node->own, 3);
    return problem->tangled ? fmax(flops, pow(problem->n / 4, 3) / 3) : flops;
}

void nc_count_exact(const nc_forest *forest, double *flops, double *bytes)
{
    double entries = 0, widest = 0;
    *flops = 0;
    for (int32_t t = 0; t < forest->tree.count; t++) {
        const nc_summand *s = &forest->summands[t];
        const nc_supernodes *supernodes = &forest->supernodes[t];
        const bool leaf = nc_is_leaf(&forest->tree.node[t]);
        *flops += leaf ? supernodes->flops : nc_front_flops(nc_summand_size(s), s->own);
        entries += leaf ? supernodes->entries : s->own * (0.5 * (s->own + NC_STRIP) + s->halo);
        entries +=
            (double)s->halo * s->halo + 20.0 * nc_summand_size(s) + 2.0 * (double)s->matrix.entries;
        for (int32_t k = 0; k < supernodes->count; k++)
            widest = fmax(widest, supernodes->node[k].rows - supernodes->node[k].columns);
    }
    *bytes = sizeof(double) * (entries + 4 * widest * widest);
}

double nc_iteration_cost(const nc_problem *problem, nc_rule rule)
{
    const double per_entry = rule == NC_DIAGONAL ? 0.4 : rule == NC_SAMPLE ? 1.2 : 2.2;
    return per_entry * problem->nnz + 3 * problem->n + 1;
}

double nc_exact_cost(const nc_problem *problem, double flops)
{
    return flops / 45 + 50 * problem->nnz + 300 * problem->n;
}
