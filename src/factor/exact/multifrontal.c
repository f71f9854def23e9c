#include "factor/exact/multifrontal.h"

#include <string.h>

#include "base/denormals.h"
#include "base/numbers.h"
#include "factor/exact/columns.h"
#include "factor/exact/supernodes.h"

/* An update matrix lives from its supernode to that one's parent, so those at even depths form a
 * stack, and so do those at odd depths. */
typedef struct multifrontal {
    const nc_node_job *job;
    const nc_line *lines;
    const nc_dense_kernels *kernels;
    nc_supernodes supernodes;
    nc_panels columns, schur;
    nc_panel *update; /* of each supernode */
    nc_mark *base;    /* its stack's top before it */
    nc_arena stack[2];
    uint8_t *parity;
    int32_t *row_in_front, *place;
} multifrontal;

/* Its update matrix is a term of the leaf's Schur complement. */
static bool updates_halo(const nc_supernode *s)
{
    return s->parent < 0 && s->rows > s->columns;
}

static nestchol_status create_factor(multifrontal *m)
{
    const nc_supernodes *supernodes = &m->supernodes;
    const nc_supernode *const end = supernodes->node + supernodes->count;
    nc_factor factor = {.size = nc_summand_size(m->job->summand),
                        .dense.precision = nc_dense_precision(m->job->recipe)};
    nc_level level = {m->job->summand->own, m->job->summand->own, 0, 0};
    for (const nc_supernode *s = supernodes->node; s < end; s++) {
        nc_count_panel(&factor.dense, s->rows, s->columns);
        level.entries += nc_trapezoid_entries(s->rows, s->columns);
    }
    NC_TRY(nc_create_factor(m->job->summand, m->job->factor, &factor));
    nc_block_prefault(m->job->factor);
    nc_panels placed = {0};
    for (int32_t t = 0; t < supernodes->count; t++)
        factor.dense.panel[t] =
            nc_count_panel(&placed, supernodes->node[t].rows, supernodes->node[t].columns);
    memcpy(factor.dense.index, supernodes->index,
           (size_t)supernodes->index_count * sizeof *supernodes->index);
    m->columns = factor.dense;
    m->job->facts->size = factor.size;
    m->job->facts->bytes = nc_panels_bytes(&factor.dense);
    nc_add_level(m->job->facts, level);
    return NESTCHOL_OK;
}

/* Give each update matrix that leaves the node its place in the Schur complement. */
static nestchol_status create_schur(multifrontal *m)
{
    const nc_supernodes *supernodes = &m->supernodes;
    for (const nc_supernode *s = supernodes->node; s < supernodes->node + supernodes->count; s++)
        if (updates_halo(s))
            nc_count_panel(&m->schur, s->rows - s->columns, s->rows - s->columns);
    m->schur.precision = m->columns.precision;
    NC_TRY(nc_create_panels(m->job->schur, &m->schur));
    nc_panels placed = {0};
    for (int32_t t = 0, e = 0; t < supernodes->count; t++) {
        const nc_supernode *s = &supernodes->node[t];
        if (!updates_halo(s))
            continue;
        m->schur.panel[e] = nc_count_panel(&placed, s->rows - s->columns, s->rows - s->columns);
        m->update[t] = nc_panel_at(&m->schur, e++);
        for (int32_t k = s->columns; k < s->rows; k++)
            m->update[t].index[k - s->columns] =
                supernodes->index[s->index + k] - m->job->summand->own;
    }
    return NESTCHOL_OK;
}

/* Add the children's update matrices to the front's columns from `first` on. */
static void add_children(const multifrontal *m, const nc_supernode *s, int32_t first, nc_panel to)
{
    for (int32_t c = s->child; c >= 0; c = m->supernodes.node[c].sibling) {
        for (int32_t k = 0; k < m->update[c].rows; k++)
            m->place[k] = m->row_in_front[m->update[c].index[k]];
        m->kernels->extend_add(m->update[c], m->place, first, to);
    }
}

static nestchol_status push_update(multifrontal *m, int32_t t, nc_panel columns)
{
    nc_arena *stack = &m->stack[m->parity[t]];
    const int32_t rest = columns.rows - columns.columns;
    m->base[t] = nc_arena_mark(stack);
    m->update[t] =
        (nc_panel){rest, rest, columns.index + columns.columns,
                   nc_allocate(stack, (int64_t)rest * rest, columns.precision), columns.precision};
    NC_CHECK(stack);
    return NESTCHOL_OK;
}

static void pop_children(multifrontal *m, int32_t t)
{
    const nc_supernode *node = m->supernodes.node;
    int32_t eldest = t;
    for (int32_t c = node[t].child; c >= 0; c = node[c].sibling)
        eldest = NC_MIN(eldest, c);
    if (eldest < t)
        nc_arena_rewind(&m->stack[m->parity[eldest]], m->base[eldest]);
}

static nestchol_status factor_supernode(multifrontal *m, int32_t t)
{
    const nc_supernode *s = &m->supernodes.node[t];
    const nc_panel l = nc_panel_at(&m->columns, t);
    memset(l.value, 0, (size_t)l.rows * (size_t)l.columns * l.precision);
    for (int32_t k = 0; k < l.rows; k++)
        m->row_in_front[l.index[k]] = k;
    for (int32_t k = 0; k < l.columns; k++)
        nc_set_column(m->job, m->lines[l.index[k]], l.index[k], m->row_in_front, l);
    add_children(m, s, 0, l);
    NC_TRY(m->kernels->factor(l, &m->job->facts->null_pivots));

    if (!updates_halo(s))
        NC_TRY(push_update(m, t, l));
    const nc_panel u = m->update[t];
    NC_TRY(m->kernels->update(l, false, u));
    add_children(m, s, l.columns, u);
    pop_children(m, t);
    return NESTCHOL_OK;
}

static nestchol_status run_supernodes(multifrontal *m)
{
    const nc_supernode *node = m->supernodes.node;
    for (int32_t t = m->supernodes.count - 1; t >= 0; t--)
        m->parity[t] = node[t].parent >= 0 && !m->parity[node[t].parent];
    for (int32_t t = 0; t < m->supernodes.count; t++) {
        NC_TRY(factor_supernode(m, t));
        NC_TRY(nc_check_cancellation());
    }
    return NESTCHOL_OK;
}

nestchol_status nc_factor_supernodes(const nc_node_job *job)
{
    nc_arena *scratch = job->scratch;
    const int32_t size = nc_summand_size(job->summand);
    multifrontal m = {job, nc_find_lines(&job->summand->matrix, size, scratch),
                      nc_kernels_of(job->recipe), .supernodes = nc_open_supernodes(job->symbolic)};
    m.stack[0] = m.stack[1] = (nc_arena){.ledger = scratch->ledger, .worker = scratch->worker};
    m.update = NC_NEW(scratch, nc_panel, m.supernodes.count);
    m.base = NC_NEW(scratch, nc_mark, m.supernodes.count);
    m.parity = NC_NEW(scratch, uint8_t, m.supernodes.count);
    m.row_in_front = NC_ZEROS(scratch, int32_t, size);
    m.place = NC_NEW(scratch, int32_t, size);
    NC_CHECK(scratch);
    NC_TRY(create_factor(&m));
    if (job->schur)
        NC_TRY(create_schur(&m));
    const unsigned mode = nc_flush_denormals();
    const nestchol_status status = run_supernodes(&m);
    nc_restore_denormals(mode);
    nc_arena_free(&m.stack[0]);
    nc_arena_free(&m.stack[1]);
    return status;
}
