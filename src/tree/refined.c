#include "tree/refined.h"

#include "sparse/buckets.h"
#include "tree/dissect.h"
#include "tree/order.h"
#include "tree/vertices.h"

typedef struct ordering {
    const nc_tree *tree;
    nc_vertices vertices;
    int32_t *owner;  /* of each vertex; the tree's count for one that is not interior */
    int64_t *start;  /* of each node in `member` */
    int32_t *member; /* the vertices, node by node */
    int32_t *place;  /* of each vertex in that */
} ordering;

static nestchol_status group_by_owner(ordering *o, nc_arena *scratch)
{
    const int32_t n = o->vertices.graph.n;
    o->start = NC_ZEROS(scratch, int64_t, o->tree->count + 2);
    o->member = NC_NEW(scratch, int32_t, n);
    o->place = NC_NEW(scratch, int32_t, n);
    NC_CHECK(scratch);
    for (int32_t v = 0; v < n; v++) {
        o->owner[v] = v < o->vertices.interior ? o->owner[v] : o->tree->count;
        o->start[o->owner[v] + 1]++;
    }
    nc_open_buckets(o->start, o->tree->count + 1);
    for (int32_t v = 0; v < n; v++)
        o->member[o->place[v] = (int32_t)o->start[o->owner[v] + 1]++] = v;
    return NESTCHOL_OK;
}

/* The ancestors' vertices have slots, in the order of their places. */
static int32_t slot_of(const ordering *o, int32_t leaf, int32_t v)
{
    int64_t slot = 0;
    for (int32_t t = o->tree->node[leaf].parent; t >= 0 && t != o->owner[v];
         t = o->tree->node[t].parent)
        slot += o->start[t + 1] - o->start[t];
    return (int32_t)(slot + o->place[v] - o->start[o->owner[v]]);
}

/* A leaf's own vertices, and then its halo, whose rows hold only their edges into the leaf. */
static nestchol_status extract_leaf(const ordering *o, int32_t leaf, nc_arena *scratch,
                                    nc_rows *rows)
{
    const nc_csr g = o->vertices.graph;
    const int32_t first = (int32_t)o->start[leaf], own = (int32_t)o->start[leaf + 1] - first;
    int64_t edges = 0, slots = g.n - o->vertices.interior;
    for (int32_t k = 0; k < own; k++)
        edges += g.start[o->member[first + k] + 1] - g.start[o->member[first + k]];
    for (int32_t t = o->tree->node[leaf].parent; t >= 0; t = o->tree->node[t].parent)
        slots += o->start[t + 1] - o->start[t];
    int32_t *local = NC_ZEROS(scratch, int32_t, slots);
    *rows = (nc_rows){own, NC_ZEROS(scratch, int64_t, own + slots + 1),
                      .index = NC_NEW(scratch, int32_t, 2 * edges)};
    NC_CHECK(scratch);
    int64_t q = 0;
    for (int32_t k = 0; k < own; rows->start[++k] = q) {
        const int32_t v = o->member[first + k];
        for (int64_t p = g.start[v]; p < g.start[v + 1]; p++) {
            int32_t j = o->place[g.index[p]] - first;
            if (j >= own) {
                int32_t *number = &local[slot_of(o, leaf, g.index[p])];
                j = *number = *number ? *number : rows->n++;
                rows->start[j + 1]++;
            }
            rows->index[q] = j;
            q += j != k;
        }
    }
    nc_open_buckets(rows->start + own, rows->n - own);
    for (int32_t j = own; j <= rows->n; j++)
        rows->start[j] += q;
    for (int32_t k = 0; k < own; k++)
        for (int64_t p = rows->start[k]; p < rows->start[k + 1]; p++)
            if (rows->index[p] >= own)
                rows->index[rows->start[rows->index[p] + 1]++] = k;
    return NESTCHOL_OK;
}

static nestchol_status order_leaf(void *context, int64_t t, nc_arena *scratch)
{
    const ordering *o = context;
    int32_t *member = o->member + o->start[t];
    const int32_t own = (int32_t)(o->start[t + 1] - o->start[t]);
    if (!nc_is_leaf(&o->tree->node[t]))
        return NESTCHOL_OK;
    nc_rows rows;
    NC_TRY(extract_leaf(o, (int32_t)t, scratch, &rows));
    int32_t *order = NC_NEW(scratch, int32_t, rows.n);
    const int32_t *old = NC_COPY(scratch, int32_t, own, member, own);
    NC_CHECK(scratch);
    NC_TRY(nc_order(&rows, own, NC_ORDER_AMD, scratch, order));
    NC_TRY(nc_postorder(&rows, own, scratch, order));
    for (int32_t k = 0; k < own; k++)
        member[k] = old[order[k]];
    return NESTCHOL_OK;
}

nestchol_status nc_dissect_vertices(const nc_parallel *parallel, const nc_csr *a,
                                    const nc_splitting *splitting, nc_arena *arena,
                                    nc_arena *scratch, nc_tree *tree, int32_t *owner,
                                    int32_t *sequence)
{
    ordering o = {.tree = tree};
    const nc_vertices *vertices = &o.vertices;
    NC_TRY(nc_find_vertices(parallel, a, tree->interior, scratch, &o.vertices));
    o.owner = NC_NEW(scratch, int32_t, vertices->graph.n);
    const nc_cutting cutting = {&vertices->graph, vertices->interior, NC_BY_THINNING,
                                .size = vertices->size};
    NC_TRY(nc_dissect(parallel, &cutting, splitting, arena, scratch, tree, o.owner));
    NC_TRY(group_by_owner(&o, scratch));
    NC_TRY(nc_each(parallel, "order", tree->count, order_leaf, &o));
    for (int32_t k = 0; k < vertices->graph.n; k++) {
        const int32_t v = o.member[k];
        for (int32_t i = vertices->first ? vertices->first[v] : v; i >= 0;
             i = vertices->next ? vertices->next[i] : -1)
            owner[ *sequence++ = i] = o.owner[v];
    }
    return NESTCHOL_OK;
}
