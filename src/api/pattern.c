/* The factor as one triangular matrix: its order of elimination, and its pattern. */
#include <string.h>

#include "api/solver.h"
#include "base/numbers.h"

enum { MOST_SIDE = 32768 };

typedef struct layout {
    const nc_forest *forest;
    int32_t **row;          /* for each node, the row of A that each of its unknowns stands for */
    int32_t *last_level;    /* for each node */
    nestchol_pivot *pivots; /* so far */
    int32_t count;
} layout;

/* A node's last unknowns are the pivots that its children passed up. */
static void name_unknowns(const layout *job, int32_t t)
{
    const nc_node *node = &job->forest->tree.node[t];
    const nc_summand *summand = &job->forest->summands[t];
    int32_t *row = job->row[t];
    memcpy(row, summand->original, (size_t)nc_summand_size(summand) * sizeof *row);
    row += nc_summand_size(summand);
    for (int c = 0; c < 2 && !nc_is_leaf(node); c++) {
        const nc_factor *child = &job->forest->factors[node->child[c]];
        for (int32_t k = 0; k < child->passed_count; k++)
            *row++ = job->row[node->child[c]][child->passed[k]];
    }
}

static int32_t sparse_columns(const nc_factor *factor)
{
    int64_t count = 0;
    for (int32_t l = 0; l < NC_MIN(factor->levels, NC_MOST_LEVELS); l++)
        count += factor->level[l].eliminated;
    for (const nc_panel *p = factor->panels; p < factor->panels + factor->panel_count; p++)
        count -= p->columns;
    return (int32_t)count;
}

static void list_pivots(layout *job, int32_t t)
{
    const nc_node *node = &job->forest->tree.node[t];
    const nc_factor *factor = &job->forest->factors[t];
    const int32_t below =
        nc_is_leaf(node) ? 0
                         : NC_MAX(job->last_level[node->child[0]], job->last_level[node->child[1]]);
    job->last_level[t] = below + factor->levels;
    nestchol_pivot *pivot = job->pivots + job->count;
    for (int32_t k = 0, count = sparse_columns(factor); k < count; k++)
        job->pivots[job->count++].row = job->row[t][factor->diagonal ? k : factor->pivots[k]];
    for (const nc_panel *p = factor->panels; p < factor->panels + factor->panel_count; p++)
        for (int32_t k = 0; k < p->columns; k++)
            job->pivots[job->count++].row = job->row[t][p->index[k]];
    for (int32_t l = 0; l < NC_MIN(factor->levels, NC_MOST_LEVELS); l++)
        for (int64_t k = 0; k < factor->level[l].eliminated; k++, pivot++)
            *pivot = (nestchol_pivot){pivot->row, t, below + l + 1};
}

static nestchol_status lay_out(layout *job, nc_arena *arena)
{
    const int32_t count = job->forest->tree.count;
    job->row = NC_NEW(arena, int32_t *, count);
    job->last_level = NC_NEW(arena, int32_t, count);
    NC_CHECK(arena);
    for (int32_t t = 0; t < count; t++) {
        job->row[t] = NC_NEW(arena, int32_t, job->forest->factors[t].size);
        NC_CHECK(arena);
        name_unknowns(job, t);
        list_pivots(job, t);
    }
    return NESTCHOL_OK;
}

/* The cells, and the row or column of them in which each of one node's unknowns falls. */
typedef struct grid {
    int64_t side, *cells;
    int32_t *band;
} grid;

static void count_entry(const grid *g, int32_t i, int32_t j)
{
    g->cells[g->side * g->band[i] + g->band[j]]++;
}

static nestchol_status count_node(const grid *g, const nc_factor *factor, nc_arena *arena)
{
    nc_rows columns;
    NC_TRY(nc_unpack_rows(&factor->columns, factor->size, arena, &columns));
    for (int32_t j = 0; j < factor->size; j++)
        for (int64_t p = columns.start[j]; p < columns.start[j + 1]; p++)
            count_entry(g, columns.index[p], j);
    for (const nc_panel *p = factor->panels; p < factor->panels + factor->panel_count; p++)
        for (int32_t j = 0; j < p->columns; j++)
            for (int32_t i = j + 1; i < p->rows; i++)
                count_entry(g, p->index[i], p->index[j]);
    return NESTCHOL_OK;
}

static nestchol_status count_pattern(const nc_forest *forest, grid *g, nc_arena *arena)
{
    const int32_t n = forest->tree.n;
    layout job = {forest, .pivots = NC_NEW(arena, nestchol_pivot, n)};
    int32_t *band_of_row = NC_NEW(arena, int32_t, n);
    g->band = NC_NEW(arena, int32_t, n);
    NC_TRY(lay_out(&job, arena));
    memset(g->cells, 0, (size_t)(g->side * g->side) * sizeof *g->cells);
    for (int32_t k = 0; k < n; k++) {
        const int64_t band = band_of_row[job.pivots[k].row] = (int32_t)(k * g->side / n);
        g->cells[g->side * band + band]++;
    }
    const nc_mark mark = nc_arena_mark(arena);
    for (int32_t t = 0; t < forest->tree.count; t++) {
        for (int32_t i = 0; i < forest->factors[t].size; i++)
            g->band[i] = band_of_row[job.row[t][i]];
        NC_TRY(count_node(g, &forest->factors[t], arena));
        nc_arena_rewind(arena, mark);
    }
    return NESTCHOL_OK;
}

static nestchol_status check_request(const nestchol_solver *solver, const void *result)
{
    NC_TRY(nc_check_solver(solver));
    if (!solver->factored)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "there is no factor to look at; call nestchol_factor");
    return result ? NESTCHOL_OK : NC_FAIL(NESTCHOL_BAD_INPUT, "the place for the result is NULL");
}

nestchol_status nestchol_get_pivots(nestchol_solver *solver, nestchol_pivot *pivots)
{
    NC_TRY(check_request(solver, pivots));
    nc_arena arena = {0};
    const nestchol_status status = lay_out(&(layout){&solver->forest, .pivots = pivots}, &arena);
    nc_arena_free(&arena);
    return status;
}

nestchol_status nestchol_get_pattern(nestchol_solver *solver, int64_t side, int64_t *cells)
{
    NC_TRY(check_request(solver, cells));
    if (side < 1 || side > MOST_SIDE)
        return NC_FAIL(NESTCHOL_BAD_INPUT, "the pattern's side must be from 1 to %d, not %lld",
                       MOST_SIDE, (long long)side);
    nc_arena arena = {0};
    const nestchol_status status =
        count_pattern(&solver->forest, &(grid){side, cells, NULL}, &arena);
    nc_arena_free(&arena);
    return status;
}
