#include "factor/exact.h"

#include <string.h>

#include "base/numbers.h"
#include "factor/dense.h"

/* Add the element's columns that fall in the strip. Its row k is the front's row place[k], and
 * the places rise. */
static void extend_add(const nc_element *element, const int32_t *place, const nc_strip *strip)
{
    const int64_t n = element->n, first = strip->first;
    for (int64_t j = 0; j < n && place[j] < first + strip->columns; j++) {
        if (place[j] < first)
            continue;
        const double *restrict from = element->value + j * n;
        double *restrict to = strip->value + (place[j] - first) * strip->lead;
        for (int64_t i = j; i < n; i++)
            to[place[i] - first] += from[i];
    }
}

static nc_level level_of(const nc_factor *factor)
{
    nc_level level = {0};
    for (const nc_panel *p = factor->panels; p < factor->panels + factor->panel_count; p++) {
        level.candidates = level.eliminated += p->columns;
        level.entries += (int64_t)p->columns * (2 * (int64_t)p->rows - p->columns - 1) / 2;
    }
    return level;
}

/* An update matrix lives from its supernode to that one's parent, so those at even depths form a
 * stack, and so do those at odd depths. */
typedef struct multifrontal {
    const nc_summand *summand;
    const nc_line *lines;
    const nc_factor_recipe *recipe;
    const nc_supernode *node;
    nc_element *update; /* of each supernode */
    nc_mark *base;      /* its stack's top before it */
    nc_arena stack[2];
    uint8_t *parity;
    int32_t *row_in_front, *place;
} multifrontal;

static void add_children(const multifrontal *m, const nc_supernode *s, const nc_strip *strip)
{
    for (int32_t c = s->child; c >= 0; c = m->node[c].sibling) {
        for (int32_t k = 0; k < m->update[c].n; k++)
            m->place[k] = m->row_in_front[m->update[c].index[k]];
        extend_add(&m->update[c], m->place, strip);
    }
}

/* Put column j of S A S, from its diagonal down, into a front's k-th column. */
static void set_column(const multifrontal *m, int32_t j, int32_t k, double *column)
{
    const nc_slices a = m->summand->matrix;
    const nc_line line = m->lines[j];
    const double *scale = m->summand->scale;
    for (int32_t t = 0; t < line.length; t++) { /* the upper part lands on the diagonal */
        const int32_t i = nc_line_index(&a, line, t), below = -(int32_t)(i > j);
        column[(m->row_in_front[i] & below) | (k & ~below)] =
            nc_line_value(&a, line, t) * scale[j] * scale[i];
    }
    column[k] = a.diagonal[line.lane] * scale[j] * scale[j] *
                (1 + m->recipe->shift + nc_is_pinned(m->recipe, m->summand, j));
}

static nestchol_status factor_supernode(multifrontal *m, int32_t t, double *value, nc_arena *home,
                                        nc_arena *scratch, nc_factor *factor)
{
    const nc_supernode *s = &m->node[t];
    const int32_t rest = s->rows - s->columns;
    memset(value, 0, (size_t)s->rows * (size_t)s->columns * sizeof *value);
    for (int32_t k = 0; k < s->rows; k++)
        m->row_in_front[s->index[k]] = k;
    for (int32_t k = 0; k < s->columns; k++)
        set_column(m, s->index[k], k, value + (int64_t)k * s->rows);
    add_children(m, s, &(nc_strip){0, s->rows, s->columns, s->rows, value, 0});
    NC_TRY(nc_dense_factor(value, s->rows, s->rows, s->columns, scratch, &factor->null_pivots));

    m->base[t] = nc_arena_mark(home);
    double *update = NC_NEW(home, double, (int64_t)rest *rest);
    NC_CHECK(home);
    m->update[t] = (nc_element){rest, s->index + s->columns, update};
    NC_TRY(nc_dense_update(value + s->columns, s->rows, s->columns, 0, update, rest, rest, rest));
    add_children(m, s, &(nc_strip){s->columns, rest, rest, rest, update, 0});
    int32_t eldest = t;
    for (int32_t c = s->child; c >= 0; c = m->node[c].sibling)
        eldest = NC_MIN(eldest, c);
    if (eldest < t)
        nc_arena_rewind(&m->stack[m->parity[eldest]], m->base[eldest]);

    factor->panels[factor->panel_count++] = (nc_panel){s->rows, s->columns, s->index, value};
    factor->tallest_panel = NC_MAX(factor->tallest_panel, s->rows);
    return NESTCHOL_OK;
}

static nestchol_status run_supernodes(multifrontal *m, int32_t count, double *value,
                                      nc_arena *scratch, nc_factor *factor, nc_block *schur)
{
    for (int32_t t = count - 1; t >= 0; t--)
        m->parity[t] = m->node[t].parent >= 0 && !m->parity[m->node[t].parent];
    for (int32_t t = 0; t < count; t++) {
        const nc_supernode *s = &m->node[t];
        const bool leaves_node = s->parent < 0 && s->rows > s->columns;
        nc_arena *home = leaves_node ? &schur->arena : &m->stack[m->parity[t]];
        NC_TRY(factor_supernode(m, t, value, home, scratch, factor));
        if (leaves_node)
            schur->elements[schur->element_count++] = m->update[t];
        value += (int64_t)s->rows * s->columns;
    }
    nc_factor_add_level(factor, level_of(factor));
    return NESTCHOL_OK;
}

nestchol_status nc_factor_supernodes(const nc_summand *summand, const nc_supernodes *supernodes,
                                     const nc_factor_recipe *recipe, nc_arena *arena,
                                     nc_arena *scratch, nc_factor *factor, nc_block *schur)
{
    const int32_t count = supernodes->count, size = nc_summand_size(summand);
    multifrontal m = {
        summand,
        nc_find_lines(&summand->matrix, size, scratch),
        recipe,
        .node = supernodes->node,
    };
    m.stack[0] = m.stack[1] = (nc_arena){.ledger = scratch->ledger, .worker = scratch->worker};
    m.update = NC_NEW(scratch, nc_element, count);
    m.base = NC_NEW(scratch, nc_mark, count);
    m.parity = NC_NEW(scratch, uint8_t, count);
    m.row_in_front = NC_ZEROS(scratch, int32_t, size);
    m.place = NC_NEW(scratch, int32_t, size);
    NC_CHECK(scratch);
    NC_TRY(nc_factor_start(summand, NC_EXACT, arena, factor));
    factor->panels = NC_NEW(arena, nc_panel, count);
    double *value = NC_NEW(arena, double, (int64_t)supernodes->entries);
    NC_CHECK(arena);
    schur->elements = NC_NEW(&schur->arena, nc_element, summand->halo ? count : 0);
    NC_CHECK(&schur->arena);
    const nestchol_status status = run_supernodes(&m, count, value, scratch, factor, schur);
    nc_arena_free(&m.stack[0]);
    nc_arena_free(&m.stack[1]);
    return status;
}

nestchol_status nc_open_front(const nc_summand *summand, const nc_factor_recipe *recipe,
                              nc_arena *arena, nc_factor *factor, nc_block *front, nc_block *schur,
                              nc_strip *strips)
{
    const int32_t own = summand->own, halo = summand->halo, size = own + halo;
    NC_TRY(nc_factor_start(summand, NC_EXACT, arena, factor));
    NC_TRY(nc_scaled_summand(summand, recipe, &front->arena, &front->rows));
    int32_t *index = NC_NEW(arena, int32_t, size);
    factor->panels = NC_NEW(arena, nc_panel, nc_strip_count(own));
    schur->elements = NC_NEW(&schur->arena, nc_element, 1);
    double *update = NC_NEW(&schur->arena, double, (int64_t)halo *halo);
    NC_CHECK(arena);
    NC_CHECK(&schur->arena);
    for (int32_t k = 0; k < size; k++)
        index[k] = k;
    for (int32_t first = 0; first < own; first += NC_STRIP) {
        const int32_t rows = size - first, columns = NC_MIN(NC_STRIP, own - first);
        double *value = NC_NEW(arena, double, (int64_t)rows *columns);
        NC_CHECK(arena);
        *strips++ = (nc_strip){first, rows, columns, rows, value, 0};
        factor->panels[factor->panel_count++] = (nc_panel){rows, columns, index + first, value};
    }
    for (int32_t h = 0; h < halo; h += NC_STRIP)
        *strips++ = (nc_strip){
            own + h, halo - h, NC_MIN(NC_STRIP, halo - h), halo, update + (int64_t)h * halo + h, 0};
    schur->elements[0] = (nc_element){halo, index + own, update};
    schur->element_count = 1;
    factor->tallest_panel = size;
    nc_factor_add_level(factor, level_of(factor));
    return NESTCHOL_OK;
}

nestchol_status nc_assemble_strip(const nc_block *front, const nc_contribution children[2],
                                  nc_arena *scratch, const nc_strip *strip)
{
    const nc_rows *a = &front->rows;
    int32_t *place = NC_NEW(scratch, int32_t, a->n);
    NC_CHECK(scratch);
    for (int32_t k = 0, j = strip->first; k < strip->columns; k++, j++) {
        double *column = strip->value + k * strip->lead + k;
        memset(column, 0, (size_t)(strip->rows - k) * sizeof *column);
        column[0] = a->diagonal[j];
        for (int64_t p = a->start[j]; p < a->start[j + 1]; p++)
            if (a->index[p] > j)
                column[a->index[p] - j] = a->value[p];
    }
    for (const nc_contribution *child = children; child < children + 2; child++)
        for (int32_t e = 0; e < child->schur->element_count; e++) {
            const nc_element *element = &child->schur->elements[e];
            for (int32_t k = 0; k < element->n; k++)
                place[k] = child->summand->in_parent[element->index[k] - child->summand->own];
            extend_add(element, place, strip);
        }
    return NESTCHOL_OK;
}

nestchol_status nc_update_strip(const nc_strip *pivots, const nc_strip *strip)
{
    return nc_dense_update(pivots->value + (strip->first - pivots->first), pivots->lead,
                           pivots->columns, 1, strip->value, strip->lead, strip->rows,
                           strip->columns);
}

nestchol_status nc_factor_strip(nc_arena *scratch, nc_strip *strip)
{
    return nc_dense_factor(strip->value, strip->lead, strip->rows, strip->columns, scratch,
                           &strip->null_pivots);
}
