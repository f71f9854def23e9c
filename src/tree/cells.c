#include "tree/cells.h"

#include <string.h>

#include "base/numbers.h"

/* A claim is the round above the cell's number, so the least claim wins. */
enum { CELL_BITS = 23, MOST_ROUNDS = 254, UNCLAIMED = INT32_MAX, BATCH = 256, AHEAD = 8 };

typedef struct growth {
    const nc_csr *a;
    int32_t interior, size, seeds;
    _Atomic int32_t *claim;
    int32_t *queue; /* the rows that have been claimed, round by round */
    int32_t head, end, round;
    _Atomic int32_t tail;
    int parts;
} growth;

static nestchol_status clear_band(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    const growth *g = context;
    const nc_csr *a = g->a;
    const nc_range rows = nc_csr_band(a, band);
    const int64_t hub = nc_hub_length(a->n, a->start[a->n]);
    for (int32_t i = rows.first; i < rows.end; i++)
        atomic_init(&g->claim[i],
                    i >= g->interior || a->start[i + 1] - a->start[i] > hub ? NC_HUB : UNCLAIMED);
    return NESTCHOL_OK;
}

static void enqueue(growth *g, const int32_t *rows, int32_t count)
{
    memcpy(g->queue + atomic_fetch_add(&g->tail, count), rows, (size_t)count * sizeof *rows);
}

static nestchol_status grow_layer(void *context, int64_t part, nc_arena *scratch)
{
    (void)scratch;
    growth *g = context;
    const nc_csr a = *g->a;
    const nc_range mine = nc_band(g->end - g->head, part, g->parts);
    const int32_t *queue = g->queue + g->head;
    _Atomic int32_t *const claim = g->claim;
    int32_t found[BATCH], count = 0;
    for (int32_t t = mine.first; t < mine.end; t++) {
        if (t + 2 * AHEAD < mine.end) {
            __builtin_prefetch(&a.start[queue[t + 2 * AHEAD]]);
            __builtin_prefetch(&a.index[a.start[queue[t + AHEAD]]]);
            __builtin_prefetch(&a.index[a.start[queue[t + AHEAD]]] + 12);
        }
        const int32_t i = queue[t];
        const int32_t bid =
            atomic_load_explicit(&claim[i], memory_order_relaxed) + (1 << CELL_BITS);
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++) {
            int32_t old = atomic_load_explicit(&claim[a.index[p]], memory_order_relaxed);
            while (old > bid && !atomic_compare_exchange_weak(&claim[a.index[p]], &old, bid)) {
            }
            found[count] = a.index[p];
            count += old == UNCLAIMED;
            if (count == BATCH) {
                enqueue(g, found, count);
                count = 0;
            }
        }
    }
    enqueue(g, found, count);
    return NESTCHOL_OK;
}

/* What no cell has reached falls into further clusters by its number. */
static nestchol_status settle_band(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    const growth *g = context;
    const nc_range rows = nc_csr_band(g->a, band);
    int32_t *of = (int32_t *)g->claim;
    for (int32_t i = rows.first; i < rows.end; i++)
        if (of[i] != NC_HUB)
            of[i] = of[i] == UNCLAIMED ? g->seeds + i / g->size : of[i] & ((1 << CELL_BITS) - 1);
    return NESTCHOL_OK;
}

nestchol_status nc_grow_cells(const nc_parallel *parallel, const nc_csr *a, int32_t interior,
                              int32_t size, nc_arena *scratch, int32_t *cell, int32_t *count)
{
    const nc_mark mark = nc_arena_mark(scratch);
    growth g = {a, interior, size, .claim = (_Atomic int32_t *)cell,
                NC_NEW(scratch, int32_t, a->n)};
    NC_CHECK(scratch);
    NC_TRY(nc_each(parallel, "cluster", nc_csr_bands(a), clear_band, &g));
    for (int32_t k = 0; k < NC_MIN(a->n / size, 1 << (CELL_BITS - 1)); k++) {
        const int32_t i = (int32_t)(nc_uniform(3, (uint64_t)k) * a->n);
        if (cell[i] == UNCLAIMED)
            g.queue[cell[i] = g.seeds++] = i;
    }
    atomic_init(&g.tail, g.seeds);
    for (g.end = g.seeds; g.head < g.end && g.round < MOST_ROUNDS; g.round++) {
        g.parts = NC_MIN(NC_MOST_BANDS, 1 + (g.end - g.head) / 4096);
        NC_TRY(nc_each(parallel, "cluster", g.parts, grow_layer, &g));
        g.head = g.end;
        g.end = g.tail;
    }
    NC_TRY(nc_each(parallel, "cluster", nc_csr_bands(a), settle_band, &g));
    nc_arena_rewind(scratch, mark);
    *count = g.seeds + a->n / size + 1;
    return NESTCHOL_OK;
}
