#include "policy/costs.h"

#include <math.h>

#include "factor/exact/strips.h"
#include "factor/exact/supernodes.h"

/* What one core does in a nanosecond. */
static const double FLOP_RATE = 45, BYTE_RATE = 16;

double nc_flops_cost(double flops)
{
    return flops / FLOP_RATE;
}

double nc_flops_in(double cost)
{
    return cost * FLOP_RATE;
}

double nc_iteration_cost(const nc_rule *rule, nc_size size)
{
    return rule->iteration_cost * size.entries + 3 * size.n + 1;
}

double nc_exact_cost(nc_size size, double flops)
{
    return nc_flops_cost(flops) + nc_exact_rule.factor_cost * size.entries + 300 * size.n;
}

/* An inner node's sparse front holds far more than its summand: the children's fill. */
double nc_node_cost(const nc_rule *rule, const nc_node_facts *node, bool leaf)
{
    const double own = node->own, size = own + node->halo;
    if (rule->fronts != NC_DENSE_FRONTS)
        return rule->factor_cost *
               ((double)node->entries + (leaf ? 8 * size : 30 * own + 3 * size));
    return leaf ? nc_flops_cost(node->forecast.flops) + 8 * node->forecast.entries
                : nc_flops_cost(nc_front_flops(size, own)) + size * size;
}

/* With several right-hand sides, arithmetic and not memory sets the pace. A pass touches about half
 * of the vectors. */
double nc_pass_cost(int width, double matrix_bytes, double vector_bytes)
{
    return ((width == 1 ? 1 : 4) * matrix_bytes + vector_bytes / 2) / BYTE_RATE;
}

double nc_node_iteration_cost(const nc_node_facts *node)
{
    enum { VECTORS = 5 };
    const double vectors = (double)node->own * VECTORS * sizeof(double);
    return nc_pass_cost(1, 2 * (double)node->factor.bytes + (double)node->bytes, 2 * vectors);
}

/* Nested dissection spends a constant multiple of its top separators' cubes. Without separators
 * to go by, the guess is that of a plane mesh. */
double nc_estimate_flops(const nc_tree *tree, nc_size size, bool expander)
{
    double flops = tree->count == 1 && tree->n == size.n ? 4 * pow(size.entries, 1.5) : 0;
    for (const nc_node *node = tree->node; node < tree->node + tree->count; node++)
        flops += nc_is_leaf(node) ? 0 : 2 * pow(node->own, 3);
    return expander ? fmax(flops, pow(size.n / 4, 3) / 3) : flops;
}

static double schur_entries(const nc_tree *tree, const nc_node_facts *facts, int32_t t)
{
    const double halo = facts[t].halo;
    return halo * (nc_is_leaf(&tree->node[t]) ? halo : 0.5 * (halo + NC_STRIP));
}

/* Nodes are factored in the tree's order, so their Schur complements form a stack. That of a leaf
 * is a full square, and the leaf's own stack holds about four of its widest update matrices. Twice
 * the most is allowed, since workers run ahead. */
nc_exact_count nc_count_exact(const nc_tree *tree, const nc_node_facts *facts)
{
    nc_exact_count count = {0};
    double stacked = 0;
    for (int32_t t = 0; t < tree->count; t++) {
        const nc_node_facts *node = &facts[t];
        const bool leaf = nc_is_leaf(&tree->node[t]);
        const double own = node->own, halo = node->halo;
        const double factor = leaf ? node->forecast.entries : own * (0.5 * (own + NC_STRIP) + halo);
        const double other_bytes = 160 * (own + halo) + 16 * (double)node->entries;
        const double stack = 4 * nc_square(node->forecast.widest_update);
        count.flops += leaf ? node->forecast.flops : nc_front_flops(own + halo, own);
        count.entries += factor;
        count.other_bytes += other_bytes;
        if (leaf)
            count.leaf_bytes = fmax(count.leaf_bytes,
                                    sizeof(double) * (factor + halo * halo + stack) + other_bytes);
        stacked += schur_entries(tree, facts, t);
        count.transient = fmax(count.transient, (tree->count > 1 ? 2 : 1) * (stacked + stack));
        for (int c = 0; c < 2 && !leaf; c++)
            stacked -= schur_entries(tree, facts, tree->node[t].child[c]);
    }
    return count;
}

double nc_exact_bytes(nc_exact_count count, bool single)
{
    return (single ? sizeof(float) : sizeof(double)) * (count.entries + count.transient) +
           count.other_bytes;
}

double nc_refinement_cost(nc_size size, double factor_entries)
{
    return 2 * sizeof(float) * factor_entries / (BYTE_RATE / 2) +
           nc_iteration_cost(&nc_diagonal_rule, size);
}
