/* Right-looking elimination on a weighted graph, one star at a time. */
#include "factor/sample/sample.h"

#include <math.h>

#include "factor/sample/star.h"

static const double LEAST_PIVOT = 1e-36;
static const uint32_t HALO_TURN = 1U << 31;

/* After a leaf's first level few pivots are left, and their edges have been sampled before. So tau
 * is smaller there, which costs little fill and saves iterations. */
static const double LATER_TAU = 0.4;

/* As bytes, a column leaves out shares that sum to at most this, and keeps its own sum exactly.
 * That disturbs the energy far less than sampling does, whatever the contrast in the weights. Where
 * rounding would move more than MOST_ROUNDING of a column, the node stores floats. */
static const float LEFT_OUT = 0.03F, MOST_ROUNDING = 0.2F;

typedef struct sampler {
    graph graph;
    star star;
    uint32_t last_turn;
    float left_out;
    uint32_t *merged_load; /* of each vertex, when its list was last merged; or NULL */
    bool coarse;           /* some column does not fit in bytes */
} sampler;

/* Pass the pivot's ground and estimate on, and sort its star. */
NC_INLINE void spread(const graph *g, const star *s, int32_t k, int32_t m, float total,
                      double inverse)
{
    const double ground = g->vertices[k].ground * inverse;
    const float unit = (float)inverse, estimate = (1 + g->vertices[k].estimate) * unit;
    for (int32_t j = 0; j < m; j++) {
        const int32_t to = g->to[j], rank = s->rank[0][j];
        const float weight = g->weight[j];
        vertex *v = &g->vertices[to];
        const float degree = NC_MAX(v->degree, weight);
        v->slot = -1;
        v->estimate += weight * estimate;
        v->degree = degree - weight * unit * weight;
        v->ground += weight * ground;
        s->ends[rank] = end_of(to, v->turn);
        s->to[rank] = to;
        s->weight[rank] = weight;
        s->degree[rank] = degree;
    }
    float sum = 0;
    for (int32_t j = 0; j < m; j++) {
        s->below[j + 1] = sum += s->weight[j];
        s->limit[j] = total;
    }
}

/* Store the column, which sums to `share`. For bytes its heaviest entry is 255, and its gain
 * restores that sum. */
NC_INLINE void store_column(sampler *p, nc_elimination *e, int32_t m, float total, double share)
{
    const star *s = &p->star;
    nc_rows *columns = &e->columns;
    const int64_t at = columns->start[columns->n];
    const float unit = m == 0                    ? 0
                       : e->precision == NC_BYTE ? UINT8_MAX / s->weight[m - 1]
                                                 : (float)share / total;
    ints light = {0}, quanta = {0};
    floats error = {0};
    for (int32_t j = 0; j < m; j += WIDTH)
        light -=
            (lanes() + j < m - 1) & (*(const floats *)(s->below + j + 1) < p->left_out * total);
    int32_t skipped = 0, sum = 0;
    for (int k = 0; k < WIDTH; k++)
        skipped += light[k];
    for (int32_t j = skipped; j < m; j += WIDTH) {
        const floats value = where(lanes() + j < m, *(const floats *)(s->weight + j)) * unit;
        const ints whole = __builtin_convertvector(value + 0.5F, ints);
        quanta += whole;
        error += (floats)((ints)(value - __builtin_convertvector(whole, floats)) & INT32_MAX);
        *(ints *)(columns->index + at + j - skipped) = *(const ints *)(s->to + j);
        for (int k = 0; k < WIDTH; k++)
            columns->value[at + j - skipped + k] = value[k];
    }
    float moved = 0;
    for (int k = 0; k < WIDTH; k++) {
        sum += quanta[k];
        moved += error[k];
    }
    p->coarse |= moved > MOST_ROUNDING * (float)sum;
    e->gain[columns->n] = (float)(share / NC_MAX(sum, 1));
    columns->start[++columns->n] = at + m - skipped;
}

/* Where most pairs are kept, the same edges come again and again. So merge the duplicates in each
 * neighbour's list once it has doubled. */
static __attribute__((noinline)) void merge_lists(graph *g, const int32_t *to, int32_t m,
                                                  uint32_t *merged_load)
{
    for (int32_t j = 0; j < m; j++) {
        const int32_t k = to[j];
        vertex *v = &g->vertices[k];
        if (v->load / 2 <= merged_load[k] + CHUNK)
            continue;
        const int32_t count = gather_list(g, k, 0);
        v->load = (uint32_t)nc_row_length(&g->front, k);
        for (int32_t t = 0; t < count; t++) {
            g->vertices[g->to[t]].slot = -1;
            append(g, k, g->to[t], g->weight[t]);
        }
        merged_load[k] = v->load;
    }
}

NC_INLINE nestchol_status eliminate(sampler *p, nc_elimination *e, int32_t k)
{
    graph *g = &p->graph;
    star *s = &p->star;
    const int32_t m = gather_list(g, k, gather_row(g, k));
    const int64_t used = e->columns.start[e->columns.n];
    if (used + m + WIDTH > e->capacity)
        NC_TRY(nc_rows_reserve(&e->columns, used, m + WIDTH, &e->capacity, e->scratch));
    const float pairs = 0.5F * (float)m * (float)m;
    NC_TRY(reserve_edges(g, m, 2 * (int64_t)m + (int64_t)(pairs * s->tau < 1 ? pairs : 1 / s->tau),
                         e->scratch));
    rank_weights(s, g->weight, m);
    double total = 0;
    for (int32_t j = 0; j < m; j++)
        total += g->weight[j];
    double d = total + g->vertices[k].ground;
    if (d < LEAST_PIVOT) { /* the last vertex of a component with no ground */
        e->null_pivots++;
        d = 1;
    }
    const double inverse = e->columns.diagonal[e->columns.n] = 1 / d;
    e->pivot[e->columns.n] = k;
    g->vertices[k].turn = 0;
    spread(g, s, k, m, (float)total, inverse);
    if (m > 1) {
        const int32_t open = keep_heavy_pairs(g, s, m, (float)inverse);
        sample_light_pairs(g, s, m, open, (float)inverse);
    }
    if (p->merged_load) {
        graph merged = *g; /* so that *g itself can live in registers */
        merge_lists(&merged, s->to, m, p->merged_load);
        *g = merged;
    }
    store_column(p, e, total > LEAST_PIVOT ? m : 0, (float)total, total * inverse);
    return NESTCHOL_OK;
}

/* Send k to the back of the queue, and its fill to the ends that now come first. */
NC_INLINE nestchol_status reject(sampler *p, nc_elimination *e, int32_t k)
{
    graph *g = &p->graph;
    const int32_t m = gather_list(g, k, 0);
    NC_TRY(reserve_edges(g, m, m, e->scratch));
    const end self = end_of(k, g->vertices[k].turn = ++p->last_turn);
    g->vertices[k].load = (uint32_t)nc_row_length(&g->front, k);
    for (int32_t j = 0; j < m; j++) {
        vertex *v = &g->vertices[g->to[j]];
        v->slot = -1;
        join(g, self, end_of(g->to[j], v->turn), g->weight[j]);
    }
    e->candidate[e->candidates++] = k;
    return NESTCHOL_OK;
}

static nestchol_status run_level(nc_elimination *e, double kappa)
{
    sampler p = *(sampler *)e->state;
    vertex *const vertices = p.graph.vertices;
    const int32_t offered = e->candidates;
    int64_t load = 0;
    p.star.tau = (float)(e->recipe->drop_tol * (e->ordered && e->columns.n == 0 ? 1 : LATER_TAU));
    p.last_turn = 0;
    for (int32_t t = 0; t < offered; t++) {
        vertex *v = &vertices[e->candidate[t]];
        v->turn = ++p.last_turn;
        v->estimate = 0;
        load += v->load;
    }
    const int64_t hub = nc_hub_length(offered, load);
    const float most = (float)kappa - 1;
    e->candidates = 0;
    for (int32_t t = 0; t < offered; t++) {
        const int32_t k = e->candidate[t];
        const bool last_chance = t + 1 == offered && e->candidates == t;
        if (t % NC_PIVOTS_UNCHECKED == 0)
            NC_TRY(nc_check_cancellation());
        if (t + 2 < offered)
            __builtin_prefetch(p.graph.pool +
                               vertices[e->candidate[t + 2]].tail / CHUNK * (int64_t)CHUNK);
        if ((vertices[k].estimate > most || vertices[k].load > hub) && !last_chance)
            NC_TRY(reject(&p, e, k));
        else
            NC_TRY(eliminate(&p, e, k));
    }
    *(sampler *)e->state = p;
    return NESTCHOL_OK;
}

static void create_star(int64_t room, nc_arena *scratch, star *s)
{
    float **reals[] = {&s->weight,  &s->degree,  &s->below, &s->limit,
                       &s->draw[0], &s->draw[1], &s->fill};
    for (size_t k = 0; k < sizeof reals / sizeof *reals; k++)
        *reals[k] = NC_NEW(scratch, float, room);
    s->ends = NC_NEW(scratch, end, room);
    s->to = NC_NEW(scratch, int32_t, room);
    s->rank[0] = NC_NEW(scratch, int32_t, room);
    s->rank[1] = NC_NEW(scratch, int32_t, room);
    s->keys = NC_NEW(scratch, uint64_t, room);
}

/* Neighbours in turn would make each column wait for the last, here and in the sweeps. So within a
 * block that the cache holds, take every STRIDE-th candidate. */
static void interleave(const int32_t *from, int32_t count, int32_t *to)
{
    enum { BLOCK = 2048, STRIDE = 16, JUMP = 5 };
    for (int32_t first = 0; first < count; first += BLOCK)
        for (int32_t pass = 0; pass < STRIDE; pass++)
            for (int32_t t = first + pass * JUMP % STRIDE; t < NC_MIN(first + BLOCK, count);
                 t += STRIDE)
                *to++ = from[t];
}

/* The other side of a separator is taken to pull on it as hard as this one. */
static vertex first_state(const nc_elimination *e, int32_t i)
{
    double degree = 0;
    for (int64_t p = e->front.start[i]; p < e->front.start[i + 1]; p++)
        degree += fabs(e->front.value[p]) - e->front.value[p];
    degree = (nc_in_halo(e, i) ? degree : degree / 2) + e->front.diagonal[i];
    return (vertex){.turn = nc_in_halo(e, i) ? HALO_TURN + (uint32_t)i : 1,
                    .slot = -1,
                    .load = (uint32_t)nc_row_length(&e->front, i),
                    .degree = (float)NC_MIN(degree, 1e30),
                    .ground = e->front.diagonal[i]};
}

static nestchol_status start(nc_elimination *e)
{
    nc_arena *scratch = e->scratch;
    const int64_t n = e->front.n, room = n + 2 * (int64_t)WIDTH;
    sampler *p = e->state = NC_ZEROS(scratch, sampler, 1);
    NC_CHECK(scratch);
    e->precision = e->recipe->precise ? NC_FLOAT : NC_BYTE;
    e->gain = NC_NEW(scratch, float, n);
    p->left_out = e->precision == NC_BYTE ? LEFT_OUT : 0;
    p->merged_load = e->recipe->precise ? NC_ZEROS(scratch, uint32_t, n) : NULL;
    p->star.random = e->seed;
    create_star(room, scratch, &p->star);
    graph *g = &p->graph;
    *g = (graph){e->front, .vertices = NC_NEW(scratch, vertex, n)};
    g->to = NC_NEW(scratch, int32_t, room);
    g->weight = NC_NEW(scratch, float, room);
    NC_TRY(grow_pool(g, n + 2 * (int64_t)e->halo + 2, scratch));
    g->fresh_chunk = 1;
    p->star.below[0] = 0;
    if (e->recipe->ordering == NC_ORDER_NATURAL || !e->ordered)
        interleave(memcpy(g->to, e->candidate, (size_t)e->candidates * sizeof *g->to),
                   e->candidates, e->candidate);
    for (int32_t i = 0; i < n; i++)
        g->vertices[i] = first_state(e, i);
    return NESTCHOL_OK;
}

/* Turn the columns' values from quanta into the shares themselves. */
static void leave_bytes(nc_elimination *e)
{
    const nc_rows *columns = &e->columns;
    for (int32_t c = 0; c < columns->n; c++) {
        double quanta = 0, sum = 0;
        for (int64_t q = columns->start[c]; q < columns->start[c + 1]; q++) {
            quanta += (int32_t)((float)columns->value[q] + 0.5F);
            sum += columns->value[q];
        }
        for (int64_t q = columns->start[c]; q < columns->start[c + 1]; q++)
            columns->value[q] *= e->gain[c] * quanta / sum;
    }
    e->precision = NC_FLOAT;
}

static nestchol_status export_schur(nc_elimination *e, const int32_t *rest, const int32_t *place,
                                    nc_block *block)
{
    sampler *p = e->state;
    graph g = p->graph;
    const int32_t n = e->halo + e->candidates;
    if (p->coarse && e->precision == NC_BYTE)
        leave_bytes(e);
    int64_t entries = 0;
    for (int32_t k = 0; k < n; k++)
        entries += g.vertices[rest[k]].load;
    nc_rows schur;
    NC_TRY(nc_create_schur(n, entries, block, &schur));
    for (int32_t k = 0; k < n; k++) {
        const int32_t m = gather_list(&g, rest[k], gather_row(&g, rest[k]));
        for (int32_t j = 0; j < m; j++) {
            g.vertices[g.to[j]].slot = -1;
            schur.index[schur.start[k] + j] = place[g.to[j]];
            schur.value[schur.start[k] + j] = -g.weight[j];
        }
        schur.start[k + 1] = schur.start[k] + m;
        schur.diagonal[k] = g.vertices[rest[k]].ground;
    }
    return NESTCHOL_OK;
}

const nc_eliminator NC_THIS_BUILD(nc_sampler) = {start, run_level, export_schur};
