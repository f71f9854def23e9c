#include "policy/plan.h"

#include <math.h>

/* With its halo, a leaf of this size still has 16-bit indices, and its vector stays in cache. */
static const double LEAF_UNKNOWNS = 52000;

/* Less work than this, in entries, is not worth a leaf of its own. */
static const double LEAF_WORK = 2.5e5;

/* For each entry of work, a leaf's summand, sparse factor and vectors take about this many bytes.
 */
static const double SPARSE_BYTES = 20;

/* The nanoseconds of a refined cut for each entry of the vertices' graph, on a machine with the
 * rate of costs.c, less what its leaves save in ordering and memory. */
static const double CUT_COST = 10;

/* A factor in floats takes about this many iterations. */
static const double REFINEMENT_STEPS = 4;

static double work_of(nc_size size)
{
    return size.entries + 8 * size.n;
}

bool nc_is_one_leaf(nc_size size)
{
    return work_of(size) < 2 * LEAF_WORK;
}

/* A block is swapped whole, so the leaves that are being worked on may fill half of the limit. But
 * no leaf gets less than it is worth. */
static double room_for_a_leaf(const nc_situation *situation)
{
    const double share = situation->swap_limit / (2 * situation->workers);
    return share > 0 ? fmax(share, SPARSE_BYTES * LEAF_WORK) : INFINITY;
}

static int32_t whole_leaves(const nc_situation *situation, double leaves)
{
    if (leaves > situation->workers)
        leaves = situation->workers * ceil(leaves / situation->workers);
    return situation->features.expander ? 1 : (int32_t)fmax(1, fmin(leaves, NC_MOST_LEAVES));
}

/* A multiple of the workers, and several each, for balance. */
static int32_t automatic_leaves(const nc_situation *situation, const nc_rule *rule)
{
    const double work = work_of(situation->size) / situation->parts;
    const bool light = rule->fronts == NC_NO_FRONTS, dense = rule->fronts == NC_DENSE_FRONTS;
    const double affordable = floor(work / (light ? 4 : 1) / LEAF_WORK);
    const double wanted = dense                     ? fmax(4, 2 * situation->workers)
                          : situation->workers == 1 ? 1
                                                    : 4 * situation->workers;
    double leaves = fmin(wanted, affordable);
    if (!dense && (!light || leaves > 1))
        leaves = fmax(leaves, ceil(situation->size.n / situation->parts / LEAF_UNKNOWNS));
    return whole_leaves(situation,
                        fmax(leaves, ceil(SPARSE_BYTES * work / room_for_a_leaf(situation))));
}

/* Rejecting pivots costs fill, and buys a bound of tau kappa^2 on the amplified error. Under
 * tau = 1e-4 that bound is small enough, and kappa grows to keep it. */
static double automatic_kappa(double drop_tol)
{
    return fmin(5 * sqrt(fmax(1e-4 / drop_tol, 1)), 1e30);
}

void nc_set_drop_tol(const nc_options *options, double drop_tol, nc_recipe *recipe)
{
    recipe->drop_tol = drop_tol;
    recipe->kappa = nc_option_or(options, NC_OPTION_KAPPA, automatic_kappa(drop_tol));
    recipe->precise = drop_tol < recipe->rule->precise_under;
}

static void set_dissection(const nc_options *options, nc_dissection usual, nc_plan *plan)
{
    const nc_rule *rule = plan->recipe.rule;
    const nc_dissection dissection =
        (nc_dissection)nc_option_or(options, NC_OPTION_DISSECTION, usual);
    const bool thinned = rule->reads_graph && !plan->recipe.precise; /* so any order fills little */
    const nc_ordering ordering = dissection == NC_FULL ? NC_ORDER_ND
                                 : thinned             ? NC_ORDER_NATURAL
                                                       : NC_ORDER_AMD;
    plan->splitting.dissection = dissection;
    const bool open_ended = dissection == NC_REFINED && plan->splitting.leaves > 0 &&
                            nc_option_is_auto(options, NC_OPTION_LEAVES);
    plan->splitting.price = open_ended ? nc_flops_in(CUT_COST) : 0;
    plan->recipe.ordering = rule->fronts == NC_NO_FRONTS
                                ? NC_ORDER_NATURAL
                                : (nc_ordering)nc_option_or(options, NC_OPTION_ORDERING, ordering);
}

/* What the user asks for is for all parts together. */
static nc_splitting splitting_for(const nc_situation *situation, const nc_rule *rule)
{
    const nc_options *options = situation->options;
    const double parts = situation->parts;
    const bool thesis = nc_option_or(options, NC_OPTION_PRESET, 0) != 0;
    const double split = nc_option_is_auto(options, NC_OPTION_SPLIT)
                             ? (thesis ? 1.25 * situation->workers : 0)
                             : nc_option_or(options, NC_OPTION_SPLIT, 0) / parts;
    const int32_t leaves = !nc_option_is_auto(options, NC_OPTION_LEAVES)
                               ? (int32_t)ceil(nc_option_or(options, NC_OPTION_LEAVES, 0) / parts)
                           : split > 0 ? 0
                                       : automatic_leaves(situation, rule);
    const uint64_t seed = (uint64_t)nc_option_or(options, NC_OPTION_SEED, 0);
    return (nc_splitting){leaves, split, .part = situation->partition,
                          .seed = seed + ((uint64_t)situation->part << 32),
                          .frame = situation->frame};
}

void nc_use_rule(const nc_situation *situation, const nc_rule *rule, nc_plan *plan)
{
    const nc_options *options = situation->options;
    const double isa = fmin(nc_option_or(options, NC_OPTION_ISA, NC_AVX512), nc_best_isa());
    plan->recipe = (nc_recipe){rule, .isa = (nc_isa)isa};
    nc_set_drop_tol(options, nc_option_or(options, NC_OPTION_DROP_TOL, rule->usual_drop_tol),
                    &plan->recipe);
    plan->splitting = splitting_for(situation, rule);
    set_dissection(options, rule->exact ? NC_REFINED : NC_CLUSTERED, plan);
}

void nc_start_on_cheap_tree(const nc_situation *situation, nc_plan *plan)
{
    set_dissection(situation->options, NC_CLUSTERED, plan);
}

bool nc_refine_ordering(const nc_situation *situation, nc_plan *plan)
{
    const nc_dissection before = plan->splitting.dissection;
    set_dissection(situation->options, NC_REFINED, plan);
    return plan->splitting.dissection != before && !situation->partition;
}

/* Floats save half of the operations' time. That must be twice the cost of the iterations that they
 * bring, since the whole factorization is lost if the matrix turns out too ill-conditioned. */
void nc_choose_precision(const nc_situation *situation, nc_exact_count count, nc_plan *plan)
{
    const double step = nc_refinement_cost(situation->size, count.entries);
    const bool pays = nc_flops_cost(count.flops) / 2 > 2 * REFINEMENT_STEPS * step;
    plan->exact_flops = count.flops;
    plan->recipe.single = nc_option_or(situation->options, NC_OPTION_PRECISION, pays) != 0;
    plan->floats_chosen = nc_option_is_auto(situation->options, NC_OPTION_PRECISION);
    plan->double_price = nc_exact_cost(situation->size, count.flops) / step;
}

/* Halving a leaf more than halves its factor, so that one step is enough. */
bool nc_refine_leaves(const nc_situation *situation, int32_t leaves, double leaf_bytes,
                      nc_plan *plan)
{
    const double excess = leaf_bytes / room_for_a_leaf(situation);
    if (excess <= 1 || plan->splitting.leaves == 0 || situation->partition ||
        !nc_option_is_auto(situation->options, NC_OPTION_LEAVES))
        return false;
    plan->splitting.leaves = whole_leaves(situation, leaves * exp2(ceil(log2(excess))));
    return plan->splitting.leaves > leaves;
}
