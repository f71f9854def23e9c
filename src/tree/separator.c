#include "tree/separator.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "tree/thin.h"

/* Large graphs shrink fast, in groups of up to LARGEST_GROUP. From a RETRY_SHARE-th of the size on
 * there is time for pairs, and for several attempts. Each of those cuts a SMALLEST graph several
 * times.
 */
enum { LARGEST_GROUP = 16, RETRY_SHARE = 30, ATTEMPTS = 4, SMALLEST = 100, SMALLEST_ATTEMPTS = 3 };

/* A neighbour joins a group if its tie is at least this share of the strongest. */
static const float WEAKEST_TIE = 0.3F;

/* One way of cutting is given up for the parts of a graph on which the other was this much better.
 */
static const double CLEARLY = 1.1;

enum { FREE = -1 };

/* Groups of neighbouring vertices, each of which becomes one vertex of a smaller graph. */
typedef struct grouping {
    int32_t count;
    int32_t *of;
    int32_t *member, *start; /* group by group */
} grouping;

/* ---- Contraction ---- */

/* How strongly edge p ties its far end, for that end's weight; 0 unless it is free. */
static float strength_of(const nc_graph *g, const int32_t *of, int32_t p)
{
    const int32_t u = g->index[p];
    return of[u] == FREE ? (float)g->edge_weight[p] / (float)g->vertex_weight[u] : 0;
}

/* List v and those of its free neighbours that are tied to it well, up to `size` of them and the
 * weight `room`. Returns their count. */
static int32_t gather_group(const nc_graph *g, const int32_t *of, int32_t v, int size, int32_t room,
                            int32_t *member)
{
    const int32_t first = g->start[v], end = g->start[v + 1];
    float strongest = 0;
    for (int32_t p = first; g->edge_weight && p < end; p++) {
        const float strength = strength_of(g, of, p);
        strongest = NC_MAX(strongest, strength);
    }
    const float weakest = (size > 2 ? WEAKEST_TIE : 1) * strongest;
    int32_t count = 1;
    room -= g->vertex_weight[member[0] = v];
    for (int32_t p = first; p < end && count < size; p++) {
        const int32_t u = g->index[p];
        if (of[u] == FREE && g->vertex_weight[u] <= room &&
            (!g->edge_weight || strength_of(g, of, p) >= weakest))
            room -= g->vertex_weight[member[count++] = u];
    }
    return count;
}

/* Each free vertex in turn takes free neighbours. The turns start at a random place. */
static nestchol_status form_groups(const nc_graph *g, int size, int32_t heaviest, uint64_t seed,
                                   nc_arena *arena, grouping *groups)
{
    *groups = (grouping){0, NC_NEW(arena, int32_t, g->n), NC_NEW(arena, int32_t, g->n),
                         NC_NEW(arena, int32_t, g->n + 1)};
    NC_CHECK(arena);
    memset(groups->of, FREE, (size_t)g->n * sizeof *groups->of);
    int32_t members = groups->start[0] = 0;
    for (int32_t k = 0, v = (int32_t)(seed % (uint64_t)g->n); k < g->n;
         k++, v = v + 1 < g->n ? v + 1 : 0) {
        if (groups->of[v] != FREE)
            continue;
        const int32_t count =
            gather_group(g, groups->of, v, size, heaviest, groups->member + members);
        for (const int32_t end = members + count; members < end; members++)
            groups->of[groups->member[members]] = groups->count;
        groups->start[++groups->count] = members;
    }
    return NESTCHOL_OK;
}

static nestchol_status contract(const nc_graph *fine, const grouping *groups, nc_arena *arena,
                                nc_graph *coarse)
{
    const nc_graph g = *fine;
    const nc_graph c = *coarse = (nc_graph){
        groups->count, NC_NEW(arena, int32_t, groups->count + 1),
        NC_NEW(arena, int32_t, g.start[g.n] + 1), NC_ZEROS(arena, int32_t, groups->count),
        NC_NEW(arena, int32_t, g.start[g.n] + 1)};
    int32_t *tie = NC_ZEROS(arena, int32_t, c.n); /* of the group in hand to each other */
    NC_CHECK(arena);
    c.start[0] = 0;
    for (int32_t k = 0, q = 0; k < c.n; c.start[++k] = q) {
        tie[k] = 1;
        for (int32_t m = groups->start[k]; m < groups->start[k + 1]; m++) {
            const int32_t v = groups->member[m];
            c.vertex_weight[k] += g.vertex_weight[v];
            for (int32_t p = g.start[v], end = g.start[v + 1]; p < end; p++) {
                const int32_t other = c.index[q] = groups->of[g.index[p]];
                q += tie[other] == 0;
                tie[other] += g.edge_weight ? g.edge_weight[p] : 1;
            }
        }
        tie[k] = 0;
        for (int32_t p = c.start[k]; p < q; p++) {
            c.edge_weight[p] = tie[c.index[p]];
            tie[c.index[p]] = 0;
        }
    }
    return NESTCHOL_OK;
}

/* ---- Cutting without contraction ---- */

/* Grow side 0 breadth first from `root`, until it has `weight`. Its rim is the separator. Returns
 * the last vertex that was reached. */
static int32_t grow_side(const nc_graph *g, int32_t root, int64_t weight, int32_t *queue,
                         uint8_t *side)
{
    memset(side, 1, (size_t)g->n);
    int32_t tail = 0, unreached = 0;
    side[queue[tail++] = root] = NC_SEPARATOR;
    for (int32_t head = 0; head < g->n && weight > 0; head++) {
        for (; head == tail; unreached++) /* the next component */
            if (side[unreached] == 1)
                side[queue[tail++] = unreached] = NC_SEPARATOR;
        const int32_t v = queue[head];
        side[v] = 0;
        weight -= g->vertex_weight[v];
        for (int32_t p = g->start[v], end = g->start[v + 1]; p < end; p++) {
            const int32_t u = queue[tail] = g->index[p], fresh = side[u] & 1;
            side[u] += (uint8_t)fresh;
            tail += fresh;
        }
    }
    return queue[tail - 1];
}

typedef struct search {
    int64_t weight;   /* of the whole graph */
    int32_t retry_at; /* the size of the graph from which on several attempts are made */
    uint64_t draws;
    nc_arena *scratch;
} search;

static uint64_t draw(search *s)
{
    return nc_mix(++s->draws);
}

static nestchol_status cut_by_growth(search *s, const nc_graph *g, bool from_far_end, nc_cut *cut)
{
    int32_t *queue = NC_NEW(s->scratch, int32_t, g->n + 1);
    NC_CHECK(s->scratch);
    int32_t root = (int32_t)(draw(s) % (uint64_t)g->n);
    if (from_far_end)
        root = grow_side(g, root, s->weight, queue, cut->side);
    grow_side(g, root, s->weight * 9 / 20, queue, cut->side);
    return nc_thin_separator(g, s->scratch, cut);
}

/* ---- The levels ---- */

static nestchol_status cut_graph(search *s, const nc_graph *g, int attempts, nc_cut *cut);

static nestchol_status cut_once(search *s, const nc_graph *g, nc_cut *cut)
{
    const bool large = g->n > s->retry_at;
    grouping groups = {0};
    if (g->n > SMALLEST)
        NC_TRY(form_groups(g, large ? LARGEST_GROUP : 2, (int32_t)(2 * s->weight / SMALLEST),
                           draw(s), s->scratch, &groups));
    if (groups.count == 0 || groups.count > 0.9 * g->n)
        return cut_by_growth(s, g, draw(s) % 2, cut);
    nc_graph coarse;
    nc_cut coarse_cut = {.side = NC_NEW(s->scratch, uint8_t, groups.count)};
    NC_TRY(contract(g, &groups, s->scratch, &coarse));
    const int attempts = coarse.n <= SMALLEST               ? SMALLEST_ATTEMPTS
                         : large && coarse.n <= s->retry_at ? ATTEMPTS
                                                            : 1;
    NC_TRY(cut_graph(s, &coarse, attempts, &coarse_cut));
    for (int32_t v = 0; v < g->n; v++)
        cut->side[v] = coarse_cut.side[groups.of[v]];
    return nc_thin_separator(g, s->scratch, cut);
}

static void keep_better(int32_t n, const nc_cut *other, nc_cut *cut)
{
    if (nc_cut_cost(other->weight) < nc_cut_cost(cut->weight)) {
        memcpy(cut->side, other->side, (size_t)n);
        memcpy(cut->weight, other->weight, sizeof cut->weight);
    }
}

static nestchol_status cut_graph(search *s, const nc_graph *g, int attempts, nc_cut *cut)
{
    nc_cut other = {.side = NC_NEW(s->scratch, uint8_t, attempts > 1 ? g->n : 0)};
    NC_CHECK(s->scratch);
    const nc_mark mark = nc_arena_mark(s->scratch);
    for (int k = 0; k < attempts; k++) {
        NC_TRY(cut_once(s, g, k == 0 ? cut : &other));
        nc_arena_rewind(s->scratch, mark);
        if (k > 0)
            keep_better(g->n, &other, cut);
    }
    return NESTCHOL_OK;
}

nestchol_status nc_find_separator(const nc_graph *graph, uint64_t seed, nc_arena *scratch,
                                  nc_separator_ways *ways, int32_t *side)
{
    search s = {.retry_at = graph->n / RETRY_SHARE, .draws = seed, .scratch = scratch};
    nc_cut cut = {.side = NC_NEW(scratch, uint8_t, graph->n)};
    nc_cut grown = {.side = NC_NEW(scratch, uint8_t, graph->n)};
    NC_CHECK(scratch);
    for (int32_t v = 0; v < graph->n; v++)
        s.weight += graph->vertex_weight[v];
    if (*ways != NC_BY_GROWTH)
        NC_TRY(cut_graph(&s, graph, 1, &cut));
    if (*ways != NC_BY_CONTRACTION)
        NC_TRY(cut_by_growth(&s, graph, true, &grown));
    const double contracted_cost = nc_cut_cost(cut.weight), grown_cost = nc_cut_cost(grown.weight);
    const bool by_growth = *ways == NC_BY_GROWTH || grown_cost < contracted_cost;
    for (int32_t v = 0; v < graph->n; v++)
        side[v] = by_growth ? grown.side[v] : cut.side[v];
    if (CLEARLY * fmin(contracted_cost, grown_cost) < fmax(contracted_cost, grown_cost))
        *ways = by_growth ? NC_BY_GROWTH : NC_BY_CONTRACTION;
    return NESTCHOL_OK;
}
