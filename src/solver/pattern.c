#include "solver/pattern.h"

#include <string.h>

#include "factor/factor.h"

/* A walk over the nodes, children first. */
typedef struct walk {
    nc_tree_data *data;
    nc_arena arena;
    int32_t node;
    int32_t **row;          /* for each node, the row of A that each of its unknowns stands for */
    int32_t *named;         /* and how many of those are known so far */
    int32_t *last_level;    /* for each node */
    nestchol_pivot *pivots; /* so far */
    int32_t count;

    int64_t side, *cells;
    int32_t *band; /* the row or column of cells in which each row of A falls */
} walk;

/* ---- The pivots ---- */

static nestchol_status name_unknowns(void *context, const nc_block *block)
{
    const walk *w = context;
    const nc_summand summand = nc_open_summand(block);
    memcpy(w->row[w->node], summand.original, (size_t)nc_summand_size(&summand) * sizeof(int32_t));
    return NESTCHOL_OK;
}

static void list_panels(walk *w, const nc_panels *panels)
{
    for (int32_t e = 0; e < panels->count; e++) {
        const nc_panel panel = nc_panel_at(panels, e);
        for (int32_t k = 0; k < panel.columns; k++)
            w->pivots[w->count++].row = w->row[w->node][panel.index[k]];
    }
}

/* The pivots that a node passes up become its parent's last unknowns. */
static nestchol_status list_factor(void *context, const nc_block *block)
{
    walk *w = context;
    const nc_factor factor = nc_open_factor(block);
    const nc_node *node = &w->data->tree.node[w->node];
    const int32_t *row = w->row[w->node];
    for (int32_t k = 0; k < (factor.diagonal ? node->own : factor.column_count); k++)
        w->pivots[w->count++].row = row[factor.diagonal ? k : factor.pivots[k]];
    list_panels(w, &factor.dense);
    for (int32_t k = 0; k < factor.passed_count; k++)
        w->row[node->parent][w->named[node->parent]++] = row[factor.passed[k]];
    return NESTCHOL_OK;
}

static nestchol_status list_strip(void *context, const nc_block *block)
{
    const nc_panels strip = nc_open_panels(block);
    list_panels(context, &strip);
    return NESTCHOL_OK;
}

static void label_pivots(walk *w, nestchol_pivot *pivot)
{
    const nc_node *node = &w->data->tree.node[w->node];
    const nc_factor_facts *facts = &w->data->facts[w->node].factor;
    const int32_t below =
        nc_is_leaf(node) ? 0 : NC_MAX(w->last_level[node->child[0]], w->last_level[node->child[1]]);
    w->last_level[w->node] = below + facts->levels;
    for (int32_t l = 0; l < NC_MIN(facts->levels, NC_MOST_LEVELS); l++)
        for (int64_t k = 0; k < facts->level[l].eliminated; k++, pivot++)
            *pivot = (nestchol_pivot){pivot->row, w->node, below + l + 1};
}

static nestchol_status list_pivots(walk *w)
{
    const int32_t count = w->data->tree.count;
    const nc_node_facts *facts = w->data->facts;
    w->row = NC_NEW(&w->arena, int32_t *, count);
    w->named = NC_NEW(&w->arena, int32_t, count);
    w->last_level = NC_NEW(&w->arena, int32_t, count);
    NC_CHECK(&w->arena);
    for (int32_t t = 0; t < count; t++) {
        w->row[t] = NC_NEW(&w->arena, int32_t, facts[t].factor.size);
        w->named[t] = facts[t].own + facts[t].halo;
    }
    NC_CHECK(&w->arena);
    for (w->node = 0; w->node < count; w->node++) {
        nestchol_pivot *first = w->pivots + w->count;
        NC_TRY(nc_read_summand(w->data, w->node, name_unknowns, w));
        NC_TRY(nc_read_factor(w->data, w->node, list_factor, w));
        NC_TRY(nc_read_strips(w->data, w->node, list_strip, w));
        label_pivots(w, first);
    }
    return NESTCHOL_OK;
}

nestchol_status nc_list_pivots(nc_tree_data *data, nestchol_pivot *pivots)
{
    walk w = {data, .pivots = pivots};
    const nestchol_status status = list_pivots(&w);
    nc_arena_free(&w.arena);
    return status;
}

/* ---- The pattern ---- */

static void count_entry(const walk *w, int32_t i, int32_t j)
{
    const int32_t *row = w->row[w->node];
    w->cells[w->side * w->band[row[i]] + w->band[row[j]]]++;
}

static void count_panels(const walk *w, const nc_panels *panels)
{
    for (int32_t e = 0; e < panels->count; e++) {
        const nc_panel panel = nc_panel_at(panels, e);
        for (int32_t j = 0; j < panel.columns; j++)
            for (int32_t i = j + 1; i < panel.rows; i++)
                count_entry(w, panel.index[i], panel.index[j]);
    }
}

static nestchol_status count_factor(void *context, const nc_block *block)
{
    walk *w = context;
    const nc_factor factor = nc_open_factor(block);
    const nc_mark mark = nc_arena_mark(&w->arena);
    nc_rows columns;
    NC_TRY(nc_unpack_rows(&factor.columns, factor.size, &w->arena, &columns));
    for (int32_t j = 0; j < factor.size; j++)
        for (int64_t p = columns.start[j]; p < columns.start[j + 1]; p++)
            count_entry(w, columns.index[p], j);
    nc_arena_rewind(&w->arena, mark);
    count_panels(w, &factor.dense);
    return NESTCHOL_OK;
}

static nestchol_status count_strip(void *context, const nc_block *block)
{
    const nc_panels strip = nc_open_panels(block);
    count_panels(context, &strip);
    return NESTCHOL_OK;
}

static nestchol_status count_pattern(walk *w)
{
    const int32_t n = w->data->tree.n;
    w->pivots = NC_NEW(&w->arena, nestchol_pivot, n);
    w->band = NC_NEW(&w->arena, int32_t, n);
    NC_TRY(list_pivots(w));
    memset(w->cells, 0, (size_t)(w->side * w->side) * sizeof *w->cells);
    for (int32_t k = 0; k < n; k++) {
        const int64_t band = w->band[w->pivots[k].row] = (int32_t)(k * w->side / n);
        w->cells[w->side * band + band]++;
    }
    for (w->node = 0; w->node < w->data->tree.count; w->node++) {
        NC_TRY(nc_read_factor(w->data, w->node, count_factor, w));
        NC_TRY(nc_read_strips(w->data, w->node, count_strip, w));
    }
    return NESTCHOL_OK;
}

nestchol_status nc_count_pattern(nc_tree_data *data, int64_t side, int64_t *cells)
{
    walk w = {data, .side = side, .cells = cells};
    const nestchol_status status = count_pattern(&w);
    nc_arena_free(&w.arena);
    return status;
}
