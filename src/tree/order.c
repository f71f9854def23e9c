#include "tree/order.h"

#include <stdlib.h>
#include <string.h>

#include <suitesparse/amd.h>
#include <suitesparse/camd.h>

#include "base/numbers.h"
#include "tree/scotch.h"

/* The pattern without the edges inside the halo, with `spare` free slots after its indices. */
static nestchol_status halo_graph(const nc_rows *rows, int32_t own, int64_t spare,
                                  nc_arena *scratch, nc_graph *g)
{
    NC_TRY(nc_check_edge_count(rows->start[rows->n]));
    *g = (nc_graph){.n = rows->n, .start = NC_ZEROS(scratch, int32_t, rows->n + 1)};
    g->index = NC_NEW(scratch, int32_t, rows->start[rows->n] + spare + 1);
    NC_CHECK(scratch);
    for (int32_t i = 0, q = 0; i < g->n; g->start[++i] = q)
        for (int64_t p = rows->start[i]; p < rows->start[i + 1]; p++) {
            g->index[q] = rows->index[p];
            q += ((i < own) | (rows->index[p] < own)) & (rows->index[p] != i);
        }
    return NESTCHOL_OK;
}

/* The workspace forms of AMD and CAMD take a graph as it is, and allocate nothing. */
static nestchol_status order_amd(const nc_rows *rows, int32_t own, nc_arena *scratch,
                                 int32_t *order)
{
    const int32_t n = rows->n;
    const int64_t spare = rows->start[n] / 4 + 2 * (int64_t)n;
    NC_TRY(nc_check_edge_count(spare));
    enum { LENGTH, SIZE, NEXT, LAST, HEAD, ELEMENTS, DEGREE, FLAG, SET, BUCKET, ARRAYS };
    int32_t *w[ARRAYS];
    for (int k = 0; k < ARRAYS; k++)
        w[k] = NC_NEW(scratch, int32_t, n + 1);
    nc_graph g;
    NC_TRY(halo_graph(rows, own, spare, scratch, &g));
    for (int32_t i = 0; i < n; i++) {
        w[LENGTH][i] = g.start[i + 1] - g.start[i];
        w[SET][i] = i >= own;
    }
    const int32_t used = g.start[n], room = used + (int32_t)spare;
    if (own == n)
        amd_2(n, g.start, g.index, w[LENGTH], room, used, w[SIZE], w[NEXT], w[LAST], w[HEAD],
              w[ELEMENTS], w[DEGREE], w[FLAG], NULL, NULL);
    else
        camd_2(n, g.start, g.index, w[LENGTH], room, used, w[SIZE], w[NEXT], w[LAST], w[HEAD],
               w[ELEMENTS], w[DEGREE], w[FLAG], NULL, NULL, w[SET], w[BUCKET]);
    for (int32_t k = 0, t = 0; k < n; k++)
        if (w[LAST][k] < own)
            order[t++] = w[LAST][k];
    return NESTCHOL_OK;
}

/* Queue from order[first] on what a breadth-first search from `root` finds unseen, and return
 * the queue's end. With `keys` for workspace, each row's finds are sorted by degree. */
static int32_t search(const nc_rows *rows, int32_t root, uint8_t *seen, uint64_t *keys,
                      int32_t *order, int32_t first)
{
    const nc_rows a = *rows;
    int32_t tail = first;
    order[tail++] = root;
    seen[root] = 1;
    for (int32_t head = first; head < tail; head++) {
        const int32_t i = order[head], from = tail;
        for (int64_t p = a.start[i], end = a.start[i + 1]; p < end; p++) {
            const int32_t j = a.index[p];
            order[tail] = j;
            tail += !seen[j];
            seen[j] = 1;
        }
        if (!keys)
            continue;
        for (int32_t t = from; t < tail; t++)
            keys[t] = (uint64_t)nc_row_length(rows, order[t]) << 32 | (uint64_t)order[t];
        qsort(keys + from, (size_t)(tail - from), sizeof *keys, nc_compare_uint64);
        for (int32_t t = from; t < tail; t++)
            order[t] = (int32_t)(uint32_t)keys[t];
    }
    return tail;
}

/* Reverse Cuthill-McKee starts again from the far end of a first search. */
static nestchol_status order_by_levels(const nc_rows *rows, int32_t own, bool reverse,
                                       nc_arena *scratch, int32_t *order)
{
    uint8_t *seen = NC_ZEROS(scratch, uint8_t, rows->n);
    int32_t *queue = NC_NEW(scratch, int32_t, own + 1);
    uint64_t *keys = NC_NEW(scratch, uint64_t, reverse ? own : 0);
    NC_CHECK(scratch);
    memset(seen + own, 1, (size_t)(rows->n - own));
    for (int32_t root = 0, first = 0; root < own; root++) {
        if (seen[root])
            continue;
        const int32_t end = search(rows, root, seen, NULL, queue, first);
        if (reverse) {
            for (int32_t t = first; t < end; t++)
                seen[queue[t]] = 0;
            search(rows, queue[end - 1], seen, keys, queue, first);
        }
        first = end;
    }
    for (int32_t k = 0; k < own; k++)
        order[k] = queue[reverse ? own - 1 - k : k];
    return NESTCHOL_OK;
}

static nestchol_status order_nested(const nc_rows *rows, int32_t own, nc_arena *scratch,
                                    int32_t *order)
{
    nc_graph g;
    NC_TRY(halo_graph(rows, own, 0, scratch, &g));
    return g.start[g.n] ? nc_scotch_order(&g, own, scratch, order) : NESTCHOL_OK;
}

nestchol_status nc_order(const nc_rows *rows, int32_t own, nc_ordering ordering, nc_arena *scratch,
                         int32_t *order)
{
    for (int32_t k = 0; k < rows->n; k++)
        order[k] = k;
    if (own < 2 || ordering == NC_ORDER_NATURAL)
        return NESTCHOL_OK;
    const nc_mark mark = nc_arena_mark(scratch);
    if (ordering == NC_ORDER_AMD)
        NC_TRY(order_amd(rows, own, scratch, order));
    else if (ordering == NC_ORDER_ND)
        NC_TRY(order_nested(rows, own, scratch, order));
    else
        NC_TRY(order_by_levels(rows, own, ordering == NC_ORDER_RCM, scratch, order));
    nc_arena_rewind(scratch, mark);
    return NESTCHOL_OK;
}

/* Liu's algorithm with path compression. A root's parent is `own`. */
static void elimination_tree(const nc_rows *rows, int32_t own, const int32_t *order,
                             const int32_t *place, int32_t *ancestor, int32_t *parent)
{
    for (int32_t k = 0; k < own; k++) {
        parent[k] = ancestor[k] = own;
        for (int64_t p = rows->start[order[k]]; p < rows->start[order[k] + 1]; p++)
            for (int32_t j = place[rows->index[p]], up; j < k; j = up) {
                up = ancestor[j];
                ancestor[j] = k;
                if (up == own)
                    parent[j] = k;
            }
    }
}

nestchol_status nc_postorder(const nc_rows *rows, int32_t own, nc_arena *scratch, int32_t *order)
{
    const nc_mark mark = nc_arena_mark(scratch);
    int32_t *place = NC_NEW(scratch, int32_t, rows->n), *parent = NC_NEW(scratch, int32_t, own);
    int32_t *size = NC_ZEROS(scratch, int32_t, own + 1), *end = NC_NEW(scratch, int32_t, own + 1);
    const int32_t *old = NC_COPY(scratch, int32_t, own, order, own);
    NC_CHECK(scratch);
    for (int32_t k = 0; k < rows->n; k++)
        place[order[k]] = k;
    elimination_tree(rows, own, order, place, end, parent);
    for (int32_t k = 0; k < own; k++)
        size[parent[k]] += ++size[k];
    /* From the roots down, each subtree takes the last free range below its parent. */
    end[own] = own;
    for (int32_t k = own - 1; k >= 0; k--) {
        end[k] = end[parent[k]] - 1;
        end[parent[k]] -= size[k];
        order[end[k]] = old[k];
    }
    nc_arena_rewind(scratch, mark);
    return NESTCHOL_OK;
}
