#include "tree/dissect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "tree/scotch.h"
#include "tree/separator.h"

/* Weights are scaled to this sum, which SCOTCH's integers hold with room to spare. */
static const double WEIGHT_SUM = 1 << 24;

enum { MOST_REPAYING = 4096 }; /* leaves */

/* The operations that a node's tasks cost. */
static const double LEAST_SAVING = 3e7;

typedef struct piece {
    int32_t first, end; /* its vertices in `member`: left side, right side, separator */
    int32_t middle, separator;
    int32_t child; /* the first of two in a row, or 0 */
    int32_t quota; /* the leaves that it should become, if that is fixed */
    int64_t weight, side_weight[2];
    int32_t parent_cut; /* the unknowns in the separator that made it */
    bool slender;       /* that one was hardly smaller than the one before it */
    nc_separator_ways ways;
    uint64_t path;
    bool tried;
} piece;

typedef struct dissection {
    const nc_csr *graph;
    nc_cutter cutter;
    const int64_t *weight;
    const int32_t *size;
    int32_t *member, *where; /* a permutation and its inverse */
    int32_t *side;           /* by place in `member` */
    piece *pieces;
    int32_t count;
    uint64_t *chosen; /* this round's pieces, each below a sort key */
} dissection;

static int64_t weight_of(const dissection *d, int32_t v)
{
    return d->weight ? d->weight[v] : d->graph->start[v + 1] - d->graph->start[v] + 1;
}

static piece *chosen_piece(const dissection *d, int64_t k)
{
    return &d->pieces[(uint32_t)d->chosen[k]];
}

static nestchol_status extract(const dissection *d, const piece *part, nc_arena *scratch,
                               nc_graph *g)
{
    const nc_csr *a = d->graph;
    int64_t edges = 0;
    double total = 0;
    for (int32_t t = part->first; t < part->end; t++) {
        const int32_t v = d->member[t];
        edges += a->start[v + 1] - a->start[v];
        for (int64_t p = a->start[v]; d->weight && p < a->start[v + 1]; p++)
            total += a->value[p];
    }
    NC_TRY(nc_check_edge_count(edges));
    *g = (nc_graph){.n = part->end - part->first};
    g->start = NC_ZEROS(scratch, int32_t, g->n + 1);
    g->index = NC_NEW(scratch, int32_t, edges);
    if (d->weight || d->cutter != NC_BY_SCOTCH)
        g->vertex_weight = NC_NEW(scratch, int32_t, g->n);
    g->edge_weight = d->weight ? NC_NEW(scratch, int32_t, edges) : NULL;
    NC_CHECK(scratch);
    for (int32_t k = 0, q = 0; k < g->n; g->start[++k] = q) {
        const int32_t v = d->member[part->first + k];
        if (d->weight)
            g->vertex_weight[k] =
                1 + (int32_t)(WEIGHT_SUM * (double)d->weight[v] / (double)part->weight);
        else if (g->vertex_weight)
            g->vertex_weight[k] = d->size ? d->size[v] : 1;
        for (int64_t p = a->start[v]; p < a->start[v + 1]; p++) {
            const int32_t j = d->where[a->index[p]] - part->first;
            if (j < 0 || j >= g->n || j == k)
                continue;
            if (d->weight)
                g->edge_weight[q] = 1 + (int32_t)(WEIGHT_SUM * a->value[p] / total);
            g->index[q++] = j;
        }
    }
    return NESTCHOL_OK;
}

static nestchol_status cut_piece(void *context, int64_t k, nc_arena *scratch)
{
    const dissection *d = context;
    piece *part = chosen_piece(d, k);
    int32_t *side = d->side + part->first;
    nc_graph g;
    NC_TRY(extract(d, part, scratch, &g));
    if (g.start[g.n] == 0 || (d->weight && g.n == 2)) {
        for (int32_t v = 0; v < g.n; v++)
            side[v] = v >= g.n / 2;
        return NESTCHOL_OK;
    }
    if (d->cutter == NC_BY_THINNING)
        return nc_find_separator(&g, part->path, scratch, &part->ways, side);
    if (d->cutter == NC_BY_SCOTCH)
        return nc_scotch_separate(&g, part->path, scratch, side);
    const int32_t left = part->quota / 2;
    NC_TRY(nc_scotch_bisect(&g, left ? (double)left / part->quota : 0.5, part->path, side));
    int32_t ones = 0;
    for (int32_t v = 0; v < g.n; v++)
        ones += side[v];
    side[0] ^= ones == 0 || ones == g.n; /* an edge cut can always be had */
    return NESTCHOL_OK;
}

static nestchol_status regroup_piece(void *context, int64_t k, nc_arena *scratch)
{
    const dissection *d = context;
    piece *part = chosen_piece(d, k);
    const int32_t n = part->end - part->first, *side = d->side + part->first;
    const int32_t *old = NC_COPY(scratch, int32_t, n, d->member + part->first, n);
    NC_CHECK(scratch);
    int32_t size[3] = {0};
    for (int32_t t = 0; t < n; t++)
        size[side[t]]++;
    part->middle = part->first + size[0];
    part->separator = part->middle + size[1];
    int32_t next[3] = {part->first, part->middle, part->separator};
    for (int32_t t = 0; t < n; t++) {
        d->where[old[t]] = next[side[t]];
        d->member[next[side[t]]++] = old[t];
        if (side[t] != NC_SEPARATOR)
            part->side_weight[side[t]] += weight_of(d, old[t]);
    }
    return NESTCHOL_OK;
}

static void add_children(dissection *d, piece *part)
{
    part->tried = true;
    if (part->middle == part->first || part->middle == part->separator)
        return;
    part->child = d->count;
    int32_t cut = 0;
    for (int32_t t = part->separator; t < part->end; t++)
        cut += d->size ? d->size[d->member[t]] : 1;
    const int32_t bounds[3] = {part->first, part->middle, part->separator};
    const int32_t quota[2] = {part->quota / 2, part->quota - part->quota / 2};
    for (int c = 0; c < 2; c++)
        d->pieces[d->count++] =
            (piece){.first = bounds[c],
                    .end = bounds[c + 1],
                    .quota = quota[c],
                    .weight = part->side_weight[c],
                    .parent_cut = cut,
                    .ways = part->ways,
                    .slender = part->parent_cut > 0 && cut > 0.8 * part->parent_cut,
                    .path = nc_mix(part->path + 1 + (uint64_t)c)};
}

/* Cutting a piece, in place of ordering it by minimum degree, saves a few times the cube of the
 * separator that made it. In a slender body that holds for each of the cuts that follow, so it is
 * judged by the price two cuts on. A piece too large for 16-bit indices is always worth cutting. */
static bool repays_a_cut(const piece *part, double price)
{
    const double cost = price * (double)part->weight / (part->slender ? 4 : 1) + LEAST_SAVING;
    return price > 0 &&
           (4 * pow(part->parent_cut, 3) > cost || part->end - part->first > UINT16_MAX);
}

static int32_t choose_repaying(const dissection *d, int32_t most_leaves, double price)
{
    int32_t count = 0;
    for (int32_t t = 0; t < d->count && count < most_leaves - (d->count + 1) / 2; t++) {
        const piece *part = &d->pieces[t];
        if (!part->tried && part->end - part->first > 1 && repays_a_cut(part, price))
            d->chosen[count++] = (uint64_t)t;
    }
    return count;
}

/* Choose the heaviest leaves, but none that the halves of a heavier one would still outweigh. */
static int32_t choose_pieces(const dissection *d, int32_t most_leaves, double least_share)
{
    const double total = (double)d->pieces[0].weight;
    double heaviest = 0;
    int32_t count = 0;
    for (int32_t t = 0; t < d->count; t++) {
        const piece *part = &d->pieces[t];
        const double share = (double)part->weight / total;
        if (part->tried || part->end - part->first < 2 || share <= least_share)
            continue;
        heaviest = fmax(heaviest, share);
        d->chosen[count++] = (uint64_t)((1 - share) * UINT32_MAX) << 32 | (uint64_t)t;
    }
    qsort(d->chosen, (size_t)count, sizeof *d->chosen, nc_compare_uint64);
    count = NC_MIN(count, most_leaves - (d->count + 1) / 2);
    while (count > 0 && (double)chosen_piece(d, count - 1)->weight / total < 0.6 * heaviest)
        count--;
    return count;
}

/* Number the subtree of `part`, children first, and return its root. */
static int32_t number_nodes(const dissection *d, const piece *part, int32_t depth, nc_tree *tree,
                            int32_t *owner)
{
    nc_node node = {.parent = -1, .child = {-1, -1}, .depth = depth, .path = part->path};
    for (int c = 0; part->child && c < 2; c++)
        node.child[c] = number_nodes(d, &d->pieces[part->child + c], depth + 1, tree, owner);
    for (int c = 0; part->child && c < 2; c++) {
        tree->node[node.child[c]].parent = tree->count;
        node.height = NC_MAX(node.height, tree->node[node.child[c]].height + 1);
    }
    for (int32_t t = part->child ? part->separator : part->first; t < part->end; t++)
        owner[d->member[t]] = tree->count;
    tree->node[tree->count] = node;
    return tree->count++;
}

nestchol_status nc_dissect(const nc_parallel *parallel, const nc_cutting *cutting,
                           const nc_splitting *splitting, nc_arena *arena, nc_arena *scratch,
                           nc_tree *tree, int32_t *owner)
{
    const nc_csr *graph = cutting->graph;
    const int32_t n = cutting->n;
    const double wanted = splitting->leaves ? splitting->leaves : 8 * splitting->split + 8;
    const int32_t leaves = (int32_t)fmax(1, fmin(wanted, n));
    const int32_t most_leaves =
        splitting->price > 0 ? NC_MAX(leaves, NC_MIN(n, MOST_REPAYING)) : leaves;
    dissection d = {graph, cutting->cutter, cutting->weight, cutting->size, .count = 1};
    d.member = NC_NEW(scratch, int32_t, n);
    d.where = NC_NEW(scratch, int32_t, graph->n);
    d.side = NC_NEW(scratch, int32_t, n);
    d.pieces = NC_NEW(scratch, piece, 2 * (int64_t)most_leaves);
    d.chosen = NC_NEW(scratch, uint64_t, most_leaves);
    NC_CHECK(scratch);
    d.pieces[0] = (piece){.end = n, .quota = splitting->leaves, .path = nc_mix(splitting->seed)};
    for (int32_t v = 0; v < graph->n; v++)
        d.where[v] = v;
    for (int32_t v = 0; v < n; v++) {
        d.member[v] = v;
        d.pieces[0].weight += weight_of(&d, v);
    }
    const double least_share = splitting->leaves ? 0 : 1 / splitting->split;
    for (;;) {
        int32_t count = choose_pieces(&d, leaves, least_share);
        count = count > 0 ? count : choose_repaying(&d, most_leaves, splitting->price);
        if (count == 0)
            break;
        NC_TRY(nc_each(parallel, "dissect", count, cut_piece, &d));
        NC_TRY(nc_each(parallel, "regroup", count, regroup_piece, &d));
        for (int32_t k = 0; k < count; k++)
            add_children(&d, chosen_piece(&d, k));
    }
    tree->count = 0;
    tree->node = NC_NEW(arena, nc_node, d.count);
    NC_CHECK(arena);
    number_nodes(&d, d.pieces, 0, tree, owner);
    return NESTCHOL_OK;
}
