#include "tree/summand.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { AHEAD = 8 };

typedef struct builder {
    const nc_csr *a;
    nc_tree *tree;
    const nc_summand_recipe *recipe;
    nc_store *store;
    nc_summand *summands;
    uint64_t *wave; /* the nodes of one height, each below a sort key */
} builder;

/* A node while it is built. The ancestors' unknowns have slots, in the order of their positions. */
typedef struct draft {
    const builder *job;
    const nc_node *node;
    nc_summand *summand;
    nc_rows rows;
    int64_t *outward; /* where the entries to the halo stand in `rows` */
    int64_t outward_count;
    int32_t slots;
    int32_t *local; /* for each slot its number in this node, or 0 if it is not in the halo */
    double *ground;
} draft;

/* What lies above a node: its parent or, above the root, the unknowns that other ranks own. */
static const nc_node *above(const nc_tree *tree, const nc_node *node)
{
    return node == &tree->outside ? NULL
           : node->parent < 0     ? &tree->outside
                                  : &tree->node[node->parent];
}

static int32_t slot_of(const draft *d, int32_t position)
{
    const nc_node *up = above(d->job->tree, d->node);
    int32_t slot = 0;
    for (; position >= up->first + up->own; up = above(d->job->tree, up))
        slot += up->own;
    return slot + position - up->first;
}

static double ground_of(const builder *job, int32_t i)
{
    const nc_summand_recipe *recipe = job->recipe;
    const int32_t shared = recipe->shared_sums ? i - job->tree->interior : -1;
    return nc_ground(shared >= 0 ? recipe->shared_sums[shared]
                                 : nc_model_row_sum(job->a, recipe->model, recipe->multiplier, i));
}

/* Copy the own rows, less what descendants hold. Halo columns are positions for now. */
static void copy_own_rows(draft *d)
{
    const nc_csr a = *d->job->a;
    const nc_rows rows = d->rows;
    const int32_t first = d->node->first, own = d->node->own;
    const int32_t *original = d->job->tree->original + first, *position = d->job->tree->position;
    const double multiplier = d->job->recipe->multiplier;
    int64_t q = 0, outward = 0;
    for (int32_t k = 0; k < own; rows.start[++k] = q) {
        if (k + 2 * AHEAD < own) {
            const int64_t soon = a.start[original[k + AHEAD]];
            __builtin_prefetch(&a.start[original[k + 2 * AHEAD]]);
            __builtin_prefetch(&a.index[soon]);
            __builtin_prefetch(&a.index[soon] + 15);
            __builtin_prefetch(&a.value[soon]);
            __builtin_prefetch(&a.value[soon] + 8);
            __builtin_prefetch(&a.value[soon] + 15);
        }
        const int32_t i = original[k];
        int64_t diagonal = -1;
        for (int64_t p = a.start[i], end = a.start[i + 1]; p < end; p++) {
            const int32_t j = position[a.index[p]] - first;
            rows.index[q] = j;
            rows.value[q] = multiplier * a.value[p];
            d->outward[outward] = q;
            outward += j >= own;
            diagonal = j == k ? p : diagonal;
            q += (j >= 0) & (j != k);
        }
        rows.diagonal[k] = diagonal < 0 ? 0 : multiplier * a.value[diagonal];
        if (d->ground)
            d->ground[k] = ground_of(d->job, i);
    }
    d->outward_count = outward;
}

static nc_summand *child_summand(const draft *d, int c)
{
    return &d->job->summands[d->node->child[c]];
}

/* The halo is what the own rows touch, and what the children's halos leave over. */
static nestchol_status find_halo(draft *d, nc_arena *arena)
{
    const nc_tree *tree = d->job->tree;
    const nc_node *node = d->node;
    nc_summand *summand = d->summand;
    for (int64_t t = 0; t < d->outward_count; t++) {
        int32_t *j = &d->rows.index[d->outward[t]];
        *j = slot_of(d, *j + node->first);
        d->local[*j] = 1;
    }
    for (int c = 0; c < 2 && !nc_is_leaf(node); c++)
        for (int32_t h = 0; h < child_summand(d, c)->halo; h++)
            if (child_summand(d, c)->position[h] >= node->first + node->own)
                d->local[slot_of(d, child_summand(d, c)->position[h])] = 1;
    for (int32_t slot = 0; slot < d->slots; slot++)
        summand->halo += d->local[slot] |= node->link && node->link->touched[slot];
    summand->position = NC_NEW(arena, int32_t, summand->halo);
    summand->in_parent = NC_NEW(arena, int32_t, summand->halo);
    NC_CHECK(arena);
    int32_t slot = 0, h = 0;
    for (const nc_node *up = above(tree, node); up; up = above(tree, up))
        for (int32_t k = 0; k < up->own; k++, slot++)
            if (d->local[slot]) {
                d->local[slot] = node->own + h;
                summand->position[h++] = up->first + k;
            }
    return NESTCHOL_OK;
}

static void link_children(const draft *d)
{
    for (int c = 0; c < 2 && !nc_is_leaf(d->node); c++) {
        const nc_summand *child = child_summand(d, c);
        for (int32_t h = 0; h < child->halo; h++) {
            const int32_t k = child->position[h] - d->node->first;
            child->in_parent[h] = k < d->node->own ? k : d->local[slot_of(d, child->position[h])];
        }
    }
}

/* The entry in halo row j and own column k, from A itself. */
static double halo_entry(const draft *d, int32_t j, int32_t k)
{
    const int32_t *original = d->job->tree->original;
    const int32_t row = original[d->summand->position[j - d->summand->own]];
    return d->job->recipe->multiplier * nc_csr_at(d->job->a, row, original[d->node->first + k]);
}

/* The halo's rows are the transpose of the own rows' halo columns. */
static void mirror_halo_rows(draft *d)
{
    nc_rows *rows = &d->rows;
    const int32_t own = d->summand->own, halo = d->summand->halo;
    rows->n = own + halo;
    memset(rows->start + own + 1, 0, (size_t)halo * sizeof *rows->start);
    memset(rows->diagonal + own, 0, (size_t)halo * sizeof *rows->diagonal);
    for (int64_t t = 0; t < d->outward_count; t++) {
        int32_t *j = &rows->index[d->outward[t]];
        *j = d->local[*j];
        rows->start[*j + 1]++;
    }
    int64_t at = rows->start[own];
    for (int32_t j = own; j < rows->n; j++) {
        const int64_t count = rows->start[j + 1];
        rows->start[j + 1] = at; /* rises to the row's end as the row is filled */
        at += count;
    }
    int32_t k = 0;
    for (int64_t t = 0; t < d->outward_count; t++) {
        const int64_t p = d->outward[t], q = rows->start[rows->index[p] + 1]++;
        while (rows->start[k + 1] <= p)
            k++;
        rows->index[q] = k;
        rows->value[q] = d->job->recipe->skewed ? halo_entry(d, rows->index[p], k) : rows->value[p];
    }
}

/* A lone leaf is all of A in A's own order, so its rows need no copy, if all have a diagonal. */
static nestchol_status borrow_rows(draft *d, nc_arena *scratch)
{
    const nc_csr *a = d->job->a;
    d->rows = (nc_rows){a->n,
                        (int64_t *)a->start,
                        (int32_t *)a->index,
                        (double *)a->value,
                        NC_NEW(scratch, double, a->n),
                        true};
    NC_CHECK(scratch);
    for (int32_t i = 0; i < a->n && d->rows.with_diagonal; i++) {
        d->rows.diagonal[i] = d->job->recipe->multiplier * nc_csr_at(a, i, i);
        d->rows.with_diagonal = d->rows.diagonal[i] != 0 && d->job->tree->original[i] == i;
        if (d->ground)
            d->ground[i] = ground_of(d->job, i);
    }
    return NESTCHOL_OK;
}

static nestchol_status draft_rows(draft *d, nc_arena *arena, nc_arena *scratch)
{
    d->ground = d->job->recipe->grounded ? NC_NEW(scratch, double, d->node->own) : NULL;
    if (d->job->tree->count == 1 && d->node->own == d->job->tree->n)
        NC_TRY(borrow_rows(d, scratch));
    if (d->rows.with_diagonal)
        return NESTCHOL_OK;
    const nc_tree *tree = d->job->tree;
    const nc_node *node = d->node;
    int64_t entries = 1;
    for (int32_t k = 0; k < node->own; k++) {
        const int32_t i = tree->original[node->first + k];
        entries += d->job->a->start[i + 1] - d->job->a->start[i];
    }
    for (const nc_node *up = above(tree, node); up; up = above(tree, up))
        d->slots += up->own;
    d->local = NC_ZEROS(scratch, int32_t, d->slots);
    d->outward = NC_NEW(scratch, int64_t, d->slots ? entries : 1);

    NC_TRY(
        nc_rows_create(node->own + d->slots, d->slots ? 2 * entries : entries, scratch, &d->rows));
    copy_own_rows(d);
    NC_TRY(find_halo(d, arena));
    link_children(d);
    mirror_halo_rows(d);
    return NESTCHOL_OK;
}

/* Store all but the matrix, with its own unknowns in the given order. */
static nestchol_status store_draft(const draft *d, const int32_t *order, nc_arena *arena)
{
    const nc_model *model = d->job->recipe->model;
    const int32_t *original = d->job->tree->original;
    nc_summand *s = d->summand;
    const int32_t size = nc_summand_size(s);
    s->original = NC_NEW(arena, int32_t, size);
    s->inverse_diagonal = NC_NEW(arena, double, s->own);
    s->ground = d->ground ? NC_NEW(arena, double, s->own) : NULL;
    s->scale = model->unit_diagonal ? NC_NEW(arena, double, size) : NULL;
    s->component = model->component ? NC_NEW(arena, uint8_t, size) : NULL;
    NC_CHECK(arena);
    for (int32_t k = 0; k < s->own; k++) {
        s->original[k] = original[d->node->first + order[k]];
        const double diagonal = d->rows.diagonal[order[k]];
        s->inverse_diagonal[k] = diagonal > 0 ? 1 / diagonal : 1;
        if (s->ground)
            s->ground[k] = d->ground[order[k]];
    }
    for (int32_t h = 0; h < s->halo; h++)
        s->original[s->own + h] = original[s->position[h]];
    for (int32_t k = 0; s->scale && k < size; k++)
        s->scale[k] = k < s->own
                          ? sqrt(s->inverse_diagonal[k])
                          : nc_unit_scale(d->job->a, d->job->recipe->multiplier, s->original[k]);
    for (int32_t k = 0; s->component && k < size; k++)
        s->component[k] = model->component[s->original[k]];
    return NESTCHOL_OK;
}

static nestchol_status build_node(void *context, int64_t k, nc_arena *scratch)
{
    const builder *job = context;
    const nc_summand_recipe *recipe = job->recipe;
    const uint32_t t = (uint32_t)job->wave[k];
    nc_arena *arena = nc_store_arena(job->store, scratch);
    draft d = {job, &job->tree->node[t], .summand = &job->summands[t]};
    const int32_t own = d.node->own;
    *d.summand = (nc_summand){.own = own};
    NC_TRY(draft_rows(&d, arena, scratch));
    int32_t *order = NC_NEW(scratch, int32_t, d.rows.n);
    NC_CHECK(scratch);
    const nc_ordering ordering = nc_is_leaf(d.node) ? recipe->ordering : NC_ORDER_NATURAL;
    const bool postordered = nc_is_leaf(d.node) && recipe->postordered;
    NC_TRY(nc_order(&d.rows, own, ordering, scratch, order));
    if (postordered)
        NC_TRY(nc_postorder(&d.rows, own, scratch, order));
    int32_t *place =
        postordered || ordering != NC_ORDER_NATURAL ? NC_NEW(scratch, int32_t, d.rows.n) : NULL;
    NC_CHECK(scratch);
    for (int32_t i = 0; place && i < d.rows.n; i++)
        place[order[i]] = i;
    NC_TRY(store_draft(&d, order, arena));
    return nc_pack_rows(&d.rows, d.rows.with_diagonal ? recipe->multiplier : 1, place, arena,
                        scratch, &d.summand->matrix);
}

/* Write a node's order into the tree, now that no other node is reading it. */
static nestchol_status record_order(void *context, int64_t t, nc_arena *scratch)
{
    (void)scratch;
    const builder *job = context;
    const nc_summand *s = &job->summands[t];
    for (int32_t k = 0, at = job->tree->node[t].first; k < s->own; k++, at++) {
        job->tree->original[at] = s->original[k];
        job->tree->position[s->original[k]] = at;
    }
    return NESTCHOL_OK;
}

nestchol_status nc_build_summands(const nc_parallel *parallel, const nc_csr *a, nc_tree *tree,
                                  const nc_summand_recipe *recipe, nc_store *store,
                                  nc_arena *scratch, nc_summand *summands)
{
    builder job = {a, tree, recipe, store, summands, NC_NEW(scratch, uint64_t, tree->count)};
    NC_CHECK(scratch);
    for (int32_t height = 0; height <= tree->node[tree->count - 1].height; height++) {
        size_t count = 0;
        for (int32_t t = 0; t < tree->count; t++)
            if (tree->node[t].height == height)
                job.wave[count++] = (uint64_t)(INT32_MAX - tree->node[t].own) << 32 | (uint64_t)t;
        qsort(job.wave, count, sizeof *job.wave, nc_compare_uint64);
        NC_TRY(nc_each(parallel, "summand", (int64_t)count, build_node, &job));
    }
    if (recipe->ordering == NC_ORDER_NATURAL && !recipe->postordered)
        return NESTCHOL_OK;
    return nc_each(parallel, "record", tree->count, record_order, &job);
}
