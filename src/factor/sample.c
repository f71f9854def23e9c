/* The rule `sample`: right-looking elimination on a weighted graph, which keeps the large fill and
 * samples the rest. Built once for each instruction set.
 *
 * A pivot with weights w_1 <= ... <= w_m and ground g has d = g + sum w and l_j = w_j / d. Exact
 * elimination would join each pair i < j by w_i l_j. Pairs with l_i l_j > tau are kept. The other
 * pairs of each i become one edge of their total weight, to a j drawn in proportion to l_j. So the
 * expectation is exact, and row sums and connectivity survive.
 *
 * The front's own edges stay in its rows. A fill edge waits in the list of the end whose turn
 * comes first. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "factor/levels.h"

enum { WIDTH = NC_VECTOR_BYTES / 4, CHUNK = 16, SMALL_STAR = 512, HUB_FACTOR = 4 };
typedef int32_t ints __attribute__((vector_size(NC_VECTOR_BYTES), may_alias));

/* A is scaled so that its largest coupling is near 1, and weights keep within float's range. */
static const float LEAST_WEIGHT = 1e-30F;
static const double LEAST_PIVOT = 1e-36;
static const uint32_t HALO_TURN = 1U << 31;

/* A star's draws are one random number plus multiples of the golden ratio. Each is uniform, and
 * together they spread evenly, which saves a fifth of the iterations. */
static const uint32_t GOLDEN_STEP = 0x9e3779b9U;

typedef struct vertex {
    uint32_t turn;  /* zero once it is eliminated */
    int32_t tail;   /* one past the last edge of its list; 0 for none */
    int32_t slot;   /* its place in the star, or -1 */
    float estimate; /* v: row sums of L^-1, less one */
    double ground;
    int64_t load; /* a bound on its degree */
} vertex;

typedef struct edge {
    int32_t to;
    float weight;
} edge;

/* A neighbour of the pivot. */
typedef struct ray {
    int32_t to;
    uint32_t turn;
} ray;

/* A float whose order, when it is positive, is that of its bits. */
typedef union ordinal {
    float real;
    int32_t bits;
} ordinal;

typedef struct graph {
    nc_rows front;
    vertex *vertices;
    uint32_t last_turn;
    uint64_t random;
    float tau;
    /* Lists are chains of chunks of the pool. Chunk 0 is never used. */
    edge *pool;
    int32_t *previous; /* for each chunk, the tail of the list before it, or the next free chunk */
    int32_t free_chunk, fresh_chunk, chunks;
    int64_t chunks_in_use;
    /* The pivot's star as it was gathered, and then sorted by weight. */
    int32_t *to;
    ordinal *weight;
    ray *rays;
    float *share;     /* l */
    ordinal *below;   /* sums of l before each ray */
    ordinal *query;   /* for rank_queries */
    int32_t *rank;    /* its answers */
    int32_t *sampled; /* for each ray, the end of the partners that are not kept */
    uint64_t *keys;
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
    const int64_t needed = g->chunks_in_use + lists + edges / CHUNK + 2;
    return needed <= g->chunks ? NESTCHOL_OK : grow_pool(g, 2 * needed, scratch);
}

NC_INLINE void append(graph *g, int32_t from, int32_t to, float weight)
{
    vertex *v = &g->vertices[from];
    int32_t tail = v->tail;
    if (__builtin_expect(tail % CHUNK == 0, 0)) {
        const int32_t chunk = g->free_chunk ? g->free_chunk : g->fresh_chunk++;
        g->free_chunk = g->free_chunk ? g->previous[chunk] : 0;
        g->previous[chunk] = tail;
        g->chunks_in_use++;
        v->load += CHUNK;
        tail = chunk * CHUNK;
    }
    g->pool[tail] = (edge){to, weight};
    v->tail = tail + 1;
}

NC_INLINE void join(graph *g, ray a, ray b, float weight)
{
    const int32_t swap = (a.to ^ b.to) & -(int32_t)(b.turn < a.turn);
    append(g, a.to ^ swap, b.to ^ swap, weight);
}

/* Put k's edges to later vertices in the star, after the `m` that it has: first those of the
 * front, which has no duplicates. Positive couplings are no edges. */
NC_INLINE int32_t gather_row(const graph *g, int32_t k)
{
    const uint32_t turn = g->vertices[k].turn;
    int32_t m = 0;
    for (int64_t p = g->front.start[k], end = g->front.start[k + 1]; p < end; p++) {
        vertex *v = &g->vertices[g->front.index[p]];
        const double weight = -g->front.value[p];
        const int32_t live = (v->turn > turn) & (weight > 0);
        g->to[m] = g->front.index[p];
        g->weight[m].real = (float)weight + LEAST_WEIGHT;
        v->slot = m | (live - 1);
        m += live;
    }
    return m;
}

/* Empty k's list into the star, which has m edges so far, and merge duplicates. */
NC_INLINE int32_t gather_list(graph *g, int32_t k, int32_t m)
{
    vertex *const vertices = g->vertices;
    for (int32_t tail = vertices[k].tail; tail;) {
        const int32_t chunk = (tail - 1) / CHUNK;
        for (const edge *e = g->pool + (int64_t)chunk * CHUNK; e < g->pool + tail; e++) {
            const edge found = *e;
            const int32_t fresh = vertices[found.to].slot >> 31;
            const int32_t slot = vertices[found.to].slot + (fresh & (m + 1));
            vertices[found.to].slot = slot;
            g->to[m] = found.to;
            g->weight[m].real = 0;
            g->weight[slot].real += found.weight;
            m -= fresh;
        }
        tail = g->previous[chunk];
        g->previous[chunk] = g->free_chunk;
        g->free_chunk = chunk;
        g->chunks_in_use--;
    }
    vertices[k].tail = 0;
    return m;
}

/* rank[i] = how many of the m entries of `table` are less than query[i], for i < count. */
NC_INLINE void rank_queries(const graph *g, const ordinal *table, int32_t m, int32_t count)
{
    for (int32_t i = 0; i < count; i += WIDTH) {
        const ints query = *(const ints *)(g->query + i);
        ints rank = {0};
        for (int32_t j = 0; j < m; j++)
            rank -= table[j].bits < query;
        *(ints *)(g->rank + i) = rank;
    }
}

/* The same by bisection, for a long table in rising order. */
static void search_queries(const graph *g, const ordinal *table, int32_t m, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        int32_t low = 0;
        for (int32_t span = m; span > 1; span -= span / 2)
            low += table[low + span / 2].bits < g->query[i].bits ? span / 2 : 0;
        g->rank[i] = low + (table[low].bits < g->query[i].bits);
    }
}

/* rank[j] = the place of the star's edge j in order of weight. */
NC_INLINE void rank_weights(const graph *g, int32_t m)
{
    if (m > SMALL_STAR) {
        for (int32_t j = 0; j < m; j++)
            g->keys[j] = (uint64_t)g->weight[j].bits << 32 | (uint64_t)j;
        qsort(g->keys, (size_t)m, sizeof *g->keys, nc_compare_uint64);
        for (int32_t j = 0; j < m; j++)
            g->rank[(uint32_t)g->keys[j]] = j;
        return;
    }
    ints lane;
    for (int32_t j = 0; j < WIDTH; j++)
        lane[j] = j;
    for (int32_t j = 0; j < m; j += WIDTH) /* the lowest bits break ties */
        *(ints *)(g->query + j) = (*(const ints *)(g->weight + j) & -SMALL_STAR) | (lane + j);
    rank_queries(g, g->query, m, m);
}

/* Join the pairs with l_i l_j > tau. Returns how many of the lightest rays have other pairs. */
NC_INLINE int32_t keep_heavy_pairs(graph *g, int32_t m, float d)
{
    int32_t open = m - 1;
    for (int32_t i = m - 2; i >= 0 && g->share[i] * g->share[m - 1] > g->tau; i--) {
        const float share = g->share[i];
        const ray from = g->rays[i];
        int32_t j = m - 1;
        do
            join(g, from, g->rays[j], share * d * g->share[j]);
        while (--j > i && share * g->share[j] > g->tau);
        g->sampled[i] = j + 1;
        open = j == i ? i : open;
    }
    return open;
}

NC_INLINE void sample_light_pairs(graph *g, int32_t m, int32_t open, float d)
{
    g->random = g->random * 6364136223846793005U + 1442695040888963407U;
    uint32_t draw = (uint32_t)(g->random >> 32);
    for (int32_t i = 0; i < open; i++, draw += GOLDEN_STEP) {
        const float before = g->below[i + 1].real, rest = g->below[g->sampled[i]].real - before;
        g->query[i].real = before + rest * (float)(int32_t)(draw >> 8) * 0x1p-24F;
        g->weight[i].real = g->share[i] * d * rest;
    }
    if (m > SMALL_STAR)
        search_queries(g, g->below, m, open);
    else
        rank_queries(g, g->below, m, open);
    for (int32_t i = 0; i < open; i++)
        join(g, g->rays[i], g->rays[NC_MAX(g->rank[i] - 1, i + 1)], g->weight[i].real);
}

/* Store the pivot's column, whose weights sum to `total`. As bytes, a column keeps its sum exactly,
 * and a share is off by less than itself and by less than 1/500. That disturbs the energy far less
 * than sampling does, whatever the contrast in the weights. */
NC_INLINE void store_column(const graph *g, nc_elimination *e, int32_t m, double total,
                            float heaviest, double inverse)
{
    nc_rows *columns = &e->columns;
    const int64_t first = columns->start[columns->n];
    int32_t *index = columns->index + first, count = 0, sum = 0;
    double *value = columns->value + first;
    if (e->precision == NC_BYTE) {
        const float unit = UINT8_MAX / heaviest;
        const int least = 1;
        for (int32_t j = 0; j < m; j++) {
            const int32_t quanta = (int32_t)(g->weight[j].real * unit + 0.5F);
            index[count] = g->to[j];
            value[count] = quanta;
            sum += quanta >= least ? quanta : 0;
            count += quanta >= least;
        }
        e->gain[columns->n] = (float)(total * inverse / NC_MAX(sum, 1));
    }
    for (; e->precision != NC_BYTE && count < m; count++) {
        index[count] = g->to[count];
        value[count] = g->weight[count].real * inverse;
    }
    columns->diagonal[columns->n] = inverse;
    columns->start[++columns->n] = first + count;
}

/* Pass the pivot's ground and estimate on, and sort its star. */
NC_INLINE void spread(const graph *g, int32_t k, int32_t m, double inverse)
{
    const double ground = g->vertices[k].ground;
    const float estimate = 1 + g->vertices[k].estimate;
    for (int32_t j = 0; j < m; j++) {
        const double share = g->weight[j].real * inverse;
        vertex *v = &g->vertices[g->to[j]];
        v->slot = -1;
        v->ground += share * ground;
        v->estimate += (float)share * estimate;
        g->rays[g->rank[j]] = (ray){g->to[j], v->turn};
        g->share[g->rank[j]] = (float)share;
        g->sampled[j] = m;
    }
    float sum = 0;
    for (int32_t j = 0; j < m; j++)
        g->below[j + 1].real = sum += g->share[j];
}

NC_INLINE nestchol_status eliminate(graph *g, nc_elimination *e, int32_t k)
{
    const int32_t m = gather_list(g, k, gather_row(g, k));
    const int64_t used = e->columns.start[e->columns.n];
    if (used + m > e->capacity)
        NC_TRY(nc_rows_reserve(&e->columns, used, m, &e->capacity, e->scratch));
    const double pairs = 0.5 * m * m;
    NC_TRY(reserve_edges(g, m, m + (int64_t)(pairs * g->tau < 1 ? pairs : 1 / g->tau), e->scratch));
    double total = 0;
    ordinal heaviest = {LEAST_WEIGHT};
    for (int32_t j = 0; j < m; j++) {
        total += g->weight[j].real;
        heaviest.bits = NC_MAX(heaviest.bits, g->weight[j].bits);
    }
    double d = total + g->vertices[k].ground;
    if (d < LEAST_PIVOT) { /* the last vertex of a component with no ground */
        e->null_pivots++;
        d = 1;
    }
    rank_weights(g, m);
    e->pivot[e->columns.n] = k;
    g->vertices[k].turn = 0;
    store_column(g, e, m, total, heaviest.real, 1 / d);
    spread(g, k, m, 1 / d);
    if (m > 1) {
        const float pivot = (float)NC_MIN(d, 1e30);
        sample_light_pairs(g, m, keep_heavy_pairs(g, m, pivot), pivot);
    }
    return NESTCHOL_OK;
}

/* Send k to the back of the queue, and its fill to the ends that now come first. */
NC_INLINE nestchol_status reject(graph *g, nc_elimination *e, int32_t k)
{
    const int32_t m = gather_list(g, k, 0);
    NC_TRY(reserve_edges(g, m, m, e->scratch));
    const ray self = {k, g->vertices[k].turn = ++g->last_turn};
    g->vertices[k].load = g->front.start[k + 1] - g->front.start[k];
    for (int32_t j = 0; j < m; j++) {
        vertex *v = &g->vertices[g->to[j]];
        v->slot = -1;
        join(g, self, (ray){g->to[j], v->turn}, g->weight[j].real);
    }
    e->candidate[e->candidates++] = k;
    return NESTCHOL_OK;
}

static nestchol_status run_level(nc_elimination *e, double kappa)
{
    graph g = *(graph *)e->state;
    const int32_t offered = e->candidates;
    int64_t load = 0;
    g.last_turn = 0;
    if (e->ordered && e->columns.n > 0)
        g.tau *= 1;
    for (int32_t t = 0; t < offered; t++) {
        vertex *v = &g.vertices[e->candidate[t]];
        v->turn = ++g.last_turn;
        v->estimate = 0;
        load += v->load;
    }
    const int64_t hub = HUB_FACTOR * (load / offered + CHUNK);
    const float most = (float)kappa - 1;
    e->candidates = 0;
    for (int32_t t = 0; t < offered; t++) {
        const int32_t k = e->candidate[t];
        const bool last_chance = t + 1 == offered && e->candidates == t;
        if ((g.vertices[k].estimate > most || g.vertices[k].load > hub) && !last_chance)
            NC_TRY(reject(&g, e, k));
        else
            NC_TRY(eliminate(&g, e, k));
    }
    *(graph *)e->state = g;
    return NESTCHOL_OK;
}

static nestchol_status start(nc_elimination *e)
{
    nc_arena *scratch = e->scratch;
    const int64_t n = e->front.n, room = n + WIDTH;
    graph *g = e->state = NC_ZEROS(scratch, graph, 1);
    NC_CHECK(scratch);
    *g = (graph){e->front, NC_NEW(scratch, vertex, n), .random = e->seed,
                 .tau = (float)(e->recipe->drop_tol * (e->ordered ? 1 : 1))};
    e->precision = e->recipe->drop_tol < 1e-3 ? NC_FLOAT : NC_BYTE;
    e->gain = NC_NEW(scratch, float, n);
    g->to = NC_NEW(scratch, int32_t, room);
    g->weight = NC_ZEROS(scratch, ordinal, room);
    g->rays = NC_NEW(scratch, ray, room);
    g->share = NC_NEW(scratch, float, room);
    g->below = NC_ZEROS(scratch, ordinal, room);
    g->query = NC_ZEROS(scratch, ordinal, room);
    g->rank = NC_NEW(scratch, int32_t, room);
    g->sampled = NC_NEW(scratch, int32_t, room);
    g->keys = NC_NEW(scratch, uint64_t, room);
    NC_TRY(grow_pool(g, n + n / 2 + 2, scratch));
    g->fresh_chunk = 1;
    for (int32_t i = 0; i < n; i++)
        g->vertices[i] = (vertex){.turn = nc_in_halo(e, i) ? HALO_TURN + (uint32_t)i : 1,
                                  .slot = -1,
                                  .ground = e->front.diagonal[i],
                                  .load = nc_row_length(&e->front, i)};
    return NESTCHOL_OK;
}

static nestchol_status export_schur(nc_elimination *e, const int32_t *rest, const int32_t *place,
                                    nc_arena *arena, nc_rows *schur)
{
    graph *g = e->state;
    const int32_t n = e->halo + e->candidates;
    int64_t entries = 0;
    for (int32_t k = 0; k < n; k++)
        entries += g->vertices[rest[k]].load;
    NC_TRY(nc_rows_create(n, entries, arena, schur));
    for (int32_t k = 0; k < n; k++) {
        const int32_t m = gather_list(g, rest[k], gather_row(g, rest[k]));
        for (int32_t j = 0; j < m; j++) {
            g->vertices[g->to[j]].slot = -1;
            schur->index[schur->start[k] + j] = place[g->to[j]];
            schur->value[schur->start[k] + j] = -g->weight[j].real;
        }
        schur->start[k + 1] = schur->start[k] + m;
        schur->diagonal[k] = g->vertices[rest[k]].ground;
    }
    return NESTCHOL_OK;
}

const nc_fill_rule NC_THIS_BUILD(nc_sample_rule) = {start, run_level, export_schur};
