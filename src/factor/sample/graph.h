/* The weighted graph on which the rule `sample` eliminates: the part of sample.c that stores edges.
 *
 * The front's own edges stay in its rows. A fill edge waits in the list of the end whose turn comes
 * first. Lists are chains of chunks from one pool, and a freed chunk is the next to be used, so the
 * working set stays in the cache. */
#ifndef NC_FACTOR_SAMPLE_GRAPH_H
#define NC_FACTOR_SAMPLE_GRAPH_H

#include "base/isa.h"
#include "sparse/rows.h"

enum { CHUNK = 16 };

/* A is scaled so that its largest coupling is near 1, and weights keep within float's range. */
static const float LEAST_WEIGHT = 1e-30F;

typedef struct vertex {
    uint32_t turn;  /* zero once it is eliminated */
    int32_t tail;   /* one past the last edge of its list; 0 for none */
    int32_t slot;   /* its place in the star, or -1 */
    uint32_t load;  /* a bound on its count of edges */
    float estimate; /* v: its row sum of L^-1, less one */
    float degree;   /* the expected sum of its weights */
    double ground;
} vertex;

typedef struct edge {
    int32_t to;
    float weight;
} edge;

typedef struct graph {
    nc_rows front;
    vertex *vertices;
    edge *pool;        /* chunk 0 is never used */
    int32_t *previous; /* for each chunk, its list's tail before it, or the next free chunk */
    int32_t free_chunk, fresh_chunk, chunks;
    /* The star of one vertex: its edges, with duplicates merged. */
    int32_t *to;
    float *weight;
} graph;

static nestchol_status grow_pool(graph *g, int64_t chunks, nc_arena *scratch)
{
    if (chunks > INT32_MAX / CHUNK)
        return NC_FAIL(NESTCHOL_TOO_LARGE, "a node has too many edges; use more leaves");
    g->chunks = (int32_t)chunks;
    g->pool = NC_COPY(scratch, edge, chunks * CHUNK, g->pool, (int64_t)g->fresh_chunk * CHUNK);
    g->previous = NC_COPY(scratch, int32_t, chunks, g->previous, g->fresh_chunk);
    NC_CHECK(scratch);
    return NESTCHOL_OK;
}

/* Make sure that `edges` edges can be added to `lists` lists. */
NC_INLINE nestchol_status reserve_edges(graph *g, int64_t lists, int64_t edges, nc_arena *scratch)
{
    const int64_t needed = g->fresh_chunk + lists + edges / CHUNK + 1;
    if (__builtin_expect(needed <= g->chunks, 1))
        return NESTCHOL_OK;
    graph grown = *g; /* so that *g itself can live in registers */
    NC_TRY(grow_pool(&grown, 2 * needed, scratch));
    *g = grown;
    return NESTCHOL_OK;
}

NC_INLINE void append(graph *g, int32_t from, int32_t to, float weight)
{
    vertex *v = &g->vertices[from];
    int32_t tail = v->tail;
    if (__builtin_expect(tail % CHUNK == 0, 0)) {
        const int32_t chunk = g->free_chunk ? g->free_chunk : g->fresh_chunk++;
        g->free_chunk = g->free_chunk ? g->previous[chunk] : 0;
        g->previous[chunk] = tail;
        v->load += CHUNK;
        tail = chunk * CHUNK;
    }
    g->pool[tail] = (edge){to, weight};
    v->tail = tail + 1;
}

/* One end of an edge: its turn above its number, so that the lesser end comes first. */
typedef uint64_t end;

NC_INLINE end end_of(int32_t number, uint32_t turn)
{
    return (uint64_t)turn << 32 | (uint32_t)number;
}

NC_INLINE void join(graph *g, end a, end b, float weight)
{
    const end first = a < b ? a : b;
    append(g, (int32_t)(uint32_t)first, (int32_t)(uint32_t)(first ^ a ^ b), weight);
}

/* Start the star with k's edges to later vertices in the front, which has no duplicates. Positive
 * couplings are no edges. Whoever takes the star resets its vertices' slots. */
NC_INLINE int32_t gather_row(const graph *g, int32_t k)
{
    const uint32_t turn = g->vertices[k].turn;
    int32_t m = 0;
    for (int64_t p = g->front.start[k], past = g->front.start[k + 1]; p < past; p++) {
        const int32_t j = g->front.index[p];
        const double weight = -g->front.value[p];
        const int32_t live = (g->vertices[j].turn > turn) & (weight > 0);
        g->to[m] = j;
        g->weight[m] = (float)weight + LEAST_WEIGHT;
        g->vertices[j].slot = m | (live - 1);
        m += live;
    }
    return m;
}

/* Take the last chunk off a list, and return its first edge. */
NC_INLINE const edge *pop_chunk(graph *g, int32_t *tail)
{
    const int32_t chunk = (*tail - 1) / CHUNK;
    *tail = g->previous[chunk];
    g->previous[chunk] = g->free_chunk;
    g->free_chunk = chunk;
    return g->pool + (int64_t)chunk * CHUNK;
}

/* Empty k's list into the star, which has m edges so far. */
NC_INLINE int32_t gather_list(graph *g, int32_t k, int32_t m)
{
    vertex *const vertices = g->vertices;
    for (int32_t tail = vertices[k].tail; tail;) {
        const edge *past = g->pool + tail;
        for (const edge *e = pop_chunk(g, &tail); e < past; e++) {
            const edge found = *e;
            const int32_t known = vertices[found.to].slot, fresh = known >> 31;
            const int32_t slot = known + (fresh & (m + 1));
            vertices[found.to].slot = slot;
            g->to[m] = found.to;
            g->weight[m] = 0;
            g->weight[slot] += found.weight;
            m -= fresh;
        }
    }
    vertices[k].tail = 0;
    return m;
}

#endif
