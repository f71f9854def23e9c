#include "factor/exact/supernodes.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

/* The supernode that is being formed. */
typedef struct forming {
    nc_sell a;
    const nc_line *lines;
    int32_t own;
    nc_supernodes found;
    int64_t room; /* in its `index` */
    nc_forecast forecast;
    int32_t *waiting; /* for each column, the last supernode whose first outside row it is */
    int32_t *stamp;   /* first + 1 for each row in the pattern */
    int32_t *pattern, *extra;
    int32_t first, columns, rows, child;
    double zeros;
} forming;

static int32_t note_row(const forming *f, int32_t i, int32_t j, int32_t count)
{
    const int32_t mark = f->first + 1, fresh = (i >= j) & (f->stamp[i] != mark);
    f->extra[count] = i;
    f->stamp[i] = mark; /* harmless for a row before j, which is never asked about again */
    return count + fresh;
}

/* List in `extra` the rows of column j that the pattern lacks. */
static int32_t find_extra_rows(const forming *f, int32_t j)
{
    int32_t count = note_row(f, j, j, 0);
    const nc_line line = f->lines[j];
    for (int32_t k = 0; k < line.length; k++)
        count = note_row(f, nc_line_index(&f->a, line, k), j, count);
    for (int32_t s = f->waiting[j]; s >= 0; s = f->found.node[s].sibling) {
        const nc_supernode *child = &f->found.node[s];
        for (int32_t k = child->columns; k < child->rows; k++)
            count = note_row(f, f->found.index[child->index + k], j, count);
    }
    return count;
}

static bool worth_merging(const forming *f, int32_t extra)
{
    const double share = f->columns < 4    ? 0.6
                         : f->columns < 16 ? 0.3
                         : f->columns < 48 ? 0.1
                                           : 0.03;
    return f->zeros + (double)extra * f->columns <= share * (f->rows + extra) * (f->columns + 1);
}

static void take_column(forming *f, int32_t j, int32_t extra)
{
    memcpy(f->pattern + f->rows, f->extra, (size_t)extra * sizeof *f->extra);
    f->zeros += (double)extra * f->columns;
    f->rows += extra;
    f->columns++;
    for (int32_t s = f->waiting[j], next; s >= 0; s = next) {
        next = f->found.node[s].sibling;
        f->found.node[s].parent = f->found.count;
        f->found.node[s].sibling = f->child;
        f->child = s;
    }
}

static void sort_pattern(int32_t *index, int32_t n)
{
    if (n > 96) {
        qsort(index, (size_t)n, sizeof *index, nc_compare_int32);
        return;
    }
    for (int32_t p = 1; p < n; p++) {
        const int32_t i = index[p];
        int32_t q = p;
        for (; q > 0 && index[q - 1] > i; q--)
            index[q] = index[q - 1];
        index[q] = i;
    }
}

static nestchol_status close_supernode(forming *f, nc_arena *scratch)
{
    nc_supernodes *found = &f->found;
    const int64_t used = found->index_count;
    if (used + f->rows > f->room) {
        f->room = 2 * (used + f->rows);
        found->index = NC_COPY(scratch, int32_t, f->room, found->index, used);
        NC_CHECK(scratch);
    }
    sort_pattern(f->pattern, f->rows);
    memcpy(found->index + used, f->pattern, (size_t)f->rows * sizeof *f->pattern);
    nc_supernode *s = &found->node[found->count];
    *s = (nc_supernode){f->rows, f->columns, used, .child = f->child, .sibling = -1, .parent = -1};
    if (f->rows > f->columns && f->pattern[f->columns] < f->own) {
        s->sibling = f->waiting[f->pattern[f->columns]];
        f->waiting[f->pattern[f->columns]] = found->count;
    }
    found->count++;
    found->index_count += f->rows;
    f->forecast.entries += (double)f->rows * f->columns;
    f->forecast.flops += nc_front_flops(f->rows, f->columns);
    f->forecast.widest_update = NC_MAX(f->forecast.widest_update, f->rows - f->columns);
    f->first += f->columns;
    f->columns = f->rows = 0;
    f->child = -1;
    f->zeros = 0;
    return NESTCHOL_OK;
}

static void arrange(void *view, nc_layout *layout)
{
    nc_supernodes *s = view;
    s->node = NC_ARRAY(layout, nc_supernode, s->count);
    s->index = NC_ARRAY(layout, int32_t, s->index_count);
}

static nestchol_status store(nc_supernodes found, nc_block *symbolic)
{
    nc_supernodes stored = found;
    NC_TRY(nc_block_create(symbolic, arrange, &stored, sizeof stored));
    memcpy(stored.node, found.node, (size_t)found.count * sizeof *found.node);
    memcpy(stored.index, found.index, (size_t)found.index_count * sizeof *found.index);
    return NESTCHOL_OK;
}

nc_supernodes nc_open_supernodes(const nc_block *symbolic)
{
    nc_supernodes supernodes;
    nc_block_open(symbolic, arrange, &supernodes, sizeof supernodes);
    return supernodes;
}

nestchol_status nc_find_supernodes(const nc_summand *summand, nc_arena *scratch, nc_block *symbolic,
                                   nc_forecast *forecast)
{
    const int32_t n = nc_summand_size(summand);
    forming f = {summand->matrix, nc_find_lines(&summand->matrix, n, scratch), .own = summand->own,
                 .child = -1};
    f.found.node = NC_NEW(scratch, nc_supernode, f.own);
    f.room = summand->matrix.entries + n;
    f.found.index = NC_NEW(scratch, int32_t, f.room);
    f.waiting = NC_NEW(scratch, int32_t, f.own);
    f.stamp = NC_ZEROS(scratch, int32_t, n);
    f.pattern = NC_NEW(scratch, int32_t, n);
    f.extra = NC_NEW(scratch, int32_t, n + 1);
    NC_CHECK(scratch);
    memset(f.waiting, -1, (size_t)f.own * sizeof *f.waiting);
    for (int32_t j = 0; j < f.own; j++) {
        const bool parent = f.stamp[j] == f.first + 1;
        int32_t extra = parent ? find_extra_rows(&f, j) : 0;
        if (!parent || (extra > 0 && !worth_merging(&f, extra))) {
            if (f.columns > 0)
                NC_TRY(close_supernode(&f, scratch));
            extra = find_extra_rows(&f, j);
        }
        take_column(&f, j, extra);
    }
    if (f.columns > 0)
        NC_TRY(close_supernode(&f, scratch));
    *forecast = f.forecast;
    return store(f.found, symbolic);
}
