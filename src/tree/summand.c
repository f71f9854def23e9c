#include "tree/summand.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { AHEAD = 8 };

/* The positions of a node's halo unknowns, which its parent needs to find its own. */
typedef struct halo_list {
    int32_t count;
    int32_t *position;
} halo_list;

/* A node while it is built. The ancestors' unknowns have slots, in the order of their positions. */
typedef struct draft {
    const nc_csr *a;
    nc_tree *tree;
    const nc_summand_recipe *recipe;
    const nc_node *node;
    halo_list halo, child_halo[2];
    nc_rows rows;
    int64_t *outward; /* where the entries to the halo stand in `rows` */
    int64_t outward_count;
    int32_t slots;
    int32_t *local; /* for each slot its number in this node, or 0 if it is not in the halo */
    double *ground;
} draft;

static void arrange_summand(void *view, nc_layout *layout)
{
    nc_summand *s = view;
    const int32_t size = nc_summand_size(s);
    nc_arrange_sell(&s->matrix, layout);
    s->original = NC_ARRAY(layout, int32_t, size);
    for (int c = 0; c < 2; c++)
        s->child_place[c] = NC_ARRAY(layout, int32_t, s->child_halo[c]);
    s->inverse_diagonal = NC_ARRAY(layout, double, s->own);
    s->scale = NC_ARRAY_IF(s->scaled, layout, double, size);
    s->field = NC_ARRAY_IF(s->has_fields, layout, uint8_t, size);
    s->ground = NC_ARRAY_IF(s->grounded, layout, double, s->own);
}

nc_summand nc_open_summand(const nc_block *block)
{
    nc_summand summand;
    nc_block_open(block, arrange_summand, &summand, sizeof summand);
    return summand;
}

static void arrange_halo(void *view, nc_layout *layout)
{
    halo_list *halo = view;
    halo->position = NC_ARRAY(layout, int32_t, halo->count);
}

/* What lies above a node: its parent or, above the root, the unknowns that are owned elsewhere. */
static const nc_node *above(const nc_tree *tree, const nc_node *node)
{
    return node == &tree->outside ? NULL
           : node->parent < 0     ? &tree->outside
                                  : &tree->node[node->parent];
}

static int32_t slot_of(const draft *d, int32_t position)
{
    const nc_node *up = above(d->tree, d->node);
    int32_t slot = 0;
    for (; position >= up->first + up->own; up = above(d->tree, up))
        slot += up->own;
    return slot + position - up->first;
}

static double ground_of(const draft *d, int32_t i)
{
    const nc_summand_recipe *recipe = d->recipe;
    const int32_t shared = recipe->shared_sums ? i - d->tree->interior : -1;
    return nc_ground(shared >= 0 ? recipe->shared_sums[shared]
                                 : nc_model_row_sum(d->a, recipe->model, recipe->multiplier, i));
}

/* Copy the own rows, less what descendants hold. Halo columns are positions for now. */
static void copy_own_rows(draft *d)
{
    const nc_csr a = *d->a;
    const nc_rows rows = d->rows;
    const int32_t first = d->node->first, own = d->node->own;
    const int32_t *original = d->tree->original + first, *position = d->tree->position;
    const double multiplier = d->recipe->multiplier;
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
            d->ground[k] = ground_of(d, i);
    }
    d->outward_count = outward;
}

/* The halo is what the own rows touch, and what the children's halos leave over. */
static nestchol_status find_halo(draft *d, nc_arena *scratch)
{
    const nc_node *node = d->node;
    for (int64_t t = 0; t < d->outward_count; t++) {
        int32_t *j = &d->rows.index[d->outward[t]];
        *j = slot_of(d, *j + node->first);
        d->local[*j] = 1;
    }
    for (const halo_list *child = d->child_halo; child < d->child_halo + 2; child++)
        for (int32_t h = 0; h < child->count; h++)
            if (child->position[h] >= node->first + node->own)
                d->local[slot_of(d, child->position[h])] = 1;
    d->halo.position = NC_NEW(scratch, int32_t, d->slots);
    NC_CHECK(scratch);
    int32_t slot = 0;
    for (const nc_node *up = above(d->tree, node); up; up = above(d->tree, up))
        for (int32_t k = 0; k < up->own; k++, slot++)
            if (d->local[slot] || (node->link && node->link->touched[slot])) {
                d->local[slot] = node->own + d->halo.count;
                d->halo.position[d->halo.count++] = up->first + k;
            }
    return NESTCHOL_OK;
}

/* The entry in halo row j and own column k, from A itself. */
static double halo_entry(const draft *d, int32_t j, int32_t k)
{
    const int32_t *original = d->tree->original;
    const int32_t row = original[d->halo.position[j - d->node->own]];
    return d->recipe->multiplier * nc_csr_at(d->a, row, original[d->node->first + k]);
}

/* The halo's rows are the transpose of the own rows' halo columns. */
static void mirror_halo_rows(draft *d)
{
    nc_rows *rows = &d->rows;
    const int32_t own = d->node->own, halo = d->halo.count;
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
        rows->value[q] = d->recipe->skewed ? halo_entry(d, rows->index[p], k) : rows->value[p];
    }
}

/* A lone leaf is all of A in A's own order, so its rows need no copy, if all have a diagonal. */
static nestchol_status borrow_rows(draft *d, nc_arena *scratch)
{
    const nc_csr *a = d->a;
    d->rows = (nc_rows){a->n,
                        (int64_t *)a->start,
                        (int32_t *)a->index,
                        (double *)a->value,
                        NC_NEW(scratch, double, a->n),
                        true};
    NC_CHECK(scratch);
    for (int32_t i = 0; i < a->n && d->rows.with_diagonal; i++) {
        d->rows.diagonal[i] = d->recipe->multiplier * nc_csr_at(a, i, i);
        d->rows.with_diagonal = d->rows.diagonal[i] != 0 && d->tree->original[i] == i;
        if (d->ground)
            d->ground[i] = ground_of(d, i);
    }
    return NESTCHOL_OK;
}

static nestchol_status draft_rows(draft *d, nc_arena *scratch)
{
    d->ground = d->recipe->grounded ? NC_NEW(scratch, double, d->node->own) : NULL;
    if (d->tree->count == 1 && d->node->own == d->tree->n)
        NC_TRY(borrow_rows(d, scratch));
    if (d->rows.with_diagonal)
        return NESTCHOL_OK;
    const nc_tree *tree = d->tree;
    const nc_node *node = d->node;
    int64_t entries = 1;
    for (int32_t k = 0; k < node->own; k++) {
        const int32_t i = tree->original[node->first + k];
        entries += d->a->start[i + 1] - d->a->start[i];
    }
    for (const nc_node *up = above(tree, node); up; up = above(tree, up))
        d->slots += up->own;
    d->local = NC_ZEROS(scratch, int32_t, d->slots);
    d->outward = NC_NEW(scratch, int64_t, d->slots ? entries : 1);

    NC_TRY(
        nc_rows_create(node->own + d->slots, d->slots ? 2 * entries : entries, scratch, &d->rows));
    copy_own_rows(d);
    NC_TRY(find_halo(d, scratch));
    mirror_halo_rows(d);
    return NESTCHOL_OK;
}

/* Store all but the matrix, with the own unknowns in the given order. */
static void store_vectors(const draft *d, const int32_t *order, const nc_summand *s)
{
    const int32_t *original = d->tree->original, size = nc_summand_size(s);
    for (int32_t k = 0; k < s->own; k++) {
        s->original[k] = original[d->node->first + order[k]];
        const double diagonal = d->rows.diagonal[order[k]];
        s->inverse_diagonal[k] = diagonal > 0 ? 1 / diagonal : 1;
        if (d->ground && s->ground)
            s->ground[k] = d->ground[order[k]];
    }
    for (int32_t h = 0; h < d->halo.count; h++)
        s->original[s->own + h] = original[d->halo.position[h]];
    for (int32_t k = 0; s->scale && k < size; k++)
        s->scale[k] = k < s->own ? sqrt(s->inverse_diagonal[k])
                                 : nc_unit_scale(d->a, d->recipe->multiplier, s->original[k]);
    const uint8_t *field = d->recipe->model->fields.of;
    for (int32_t k = 0; field && k < size; k++)
        s->field[k] = field[s->original[k]];
    for (int c = 0; c < 2; c++)
        for (int32_t h = 0; h < d->child_halo[c].count; h++) {
            const int32_t position = d->child_halo[c].position[h], k = position - d->node->first;
            s->child_place[c][h] = k < s->own ? k : d->local[slot_of(d, position)];
        }
}

/* Only a leaf itself and its ancestors look at its positions, so no other node is reading them. */
static void record_order(const draft *d, const nc_summand *s)
{
    for (int32_t k = 0, at = d->node->first; k < s->own; k++, at++) {
        d->tree->original[at] = s->original[k];
        d->tree->position[s->original[k]] = at;
    }
}

static nestchol_status store_summand(const draft *d, nc_arena *scratch, nc_block *block)
{
    const nc_summand_recipe *recipe = d->recipe;
    const int32_t own = d->node->own;
    const nc_ordering ordering = nc_is_leaf(d->node) ? recipe->ordering : NC_ORDER_NATURAL;
    const bool postordered = nc_is_leaf(d->node) && recipe->postordered;
    const bool reordered = postordered || ordering != NC_ORDER_NATURAL;
    int32_t *order = NC_NEW(scratch, int32_t, d->rows.n);
    int32_t *place = reordered ? NC_NEW(scratch, int32_t, d->rows.n) : NULL;
    NC_CHECK(scratch);
    NC_TRY(nc_order(&d->rows, own, ordering, scratch, order));
    if (postordered)
        NC_TRY(nc_postorder(&d->rows, own, scratch, order));
    for (int32_t i = 0; place && i < d->rows.n; i++)
        place[order[i]] = i;
    nc_packing packing;
    NC_TRY(nc_plan_rows(&d->rows, d->rows.with_diagonal ? recipe->multiplier : 1, place, scratch,
                        &packing));
    nc_summand summand = {own,
                          d->halo.count,
                          {d->child_halo[0].count, d->child_halo[1].count},
                          .scaled = recipe->model->unit_diagonal,
                          .has_fields = recipe->model->fields.of != NULL,
                          .grounded = recipe->grounded,
                          .matrix = packing.sizes};
    NC_TRY(nc_block_create(block, arrange_summand, &summand, sizeof summand));
    nc_pack(&packing, &summand.matrix);
    store_vectors(d, order, &summand);
    if (reordered)
        record_order(d, &summand);
    return NESTCHOL_OK;
}

static nestchol_status store_halo(halo_list found, nc_block *block)
{
    halo_list stored = found;
    NC_TRY(nc_block_create(block, arrange_halo, &stored, sizeof stored));
    for (int32_t h = 0; h < found.count; h++)
        stored.position[h] = found.position[h];
    return NESTCHOL_OK;
}

nestchol_status nc_build_summand(const nc_summand_recipe *recipe, int32_t t,
                                 const nc_block *const child_halo[2], nc_arena *scratch,
                                 nc_block *summand, nc_block *halo)
{
    draft d = {recipe->a, recipe->tree, recipe, .node = &recipe->tree->node[t]};
    for (int c = 0; c < 2 && child_halo[c]; c++)
        nc_block_open(child_halo[c], arrange_halo, &d.child_halo[c], sizeof(halo_list));
    NC_TRY(draft_rows(&d, scratch));
    NC_TRY(store_summand(&d, scratch, summand));
    return halo ? store_halo(d.halo, halo) : NESTCHOL_OK;
}
