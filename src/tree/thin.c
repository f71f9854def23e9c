#include "tree/thin.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"

enum { MOST_PASSES = 8, ABSENT = -1 };

/* A pass gives up after so many moves without a gain: the most, and the least once it has made the
 * separator WORSE times as costly. */
enum { MOST_IDLE = 500, LEAST_IDLE = 8 };
static const double WORSE = 1.1;

/* A vertex of the separator. Its key is its gain above the time of that gain's last change, so that
 * among equals the latest wins, and a pass works its way along one step of the surface. */
typedef struct candidate {
    int64_t key;
    int32_t vertex;
} candidate;

typedef struct thinning {
    nc_graph g;
    nc_cut cut;
    int32_t *separator, count;
    candidate *heap;
    int32_t *place; /* of each vertex in the heap, or ABSENT */
    int32_t size;
    uint32_t clock;
    int32_t *changed, changes; /* each vertex that has moved in this pass, once for each move */
} thinning;

double nc_cut_cost(const int64_t weight[3])
{
    const double sides = (double)(weight[0] + weight[1]);
    const double evenness = 4 * (double)weight[0] * (double)weight[1] / (sides * sides + 1);
    return evenness > 0 ? (double)weight[NC_SEPARATOR] / evenness : INFINITY;
}

/* ---- The heap ---- */

static void rise(thinning *t, int32_t at, int32_t vertex, int64_t gain)
{
    const candidate c = {gain * ((int64_t)1 << 32) + t->clock++, vertex};
    for (; at > 0 && t->heap[(at - 1) / 2].key < c.key; at = (at - 1) / 2)
        t->place[(t->heap[at] = t->heap[(at - 1) / 2]).vertex] = at;
    t->heap[at] = c;
    t->place[vertex] = at;
}

static int32_t take_best(thinning *t)
{
    const int32_t best = t->heap[0].vertex;
    const candidate last = t->heap[--t->size];
    int32_t at = 0;
    for (int32_t child; (child = 2 * at + 1) < t->size; at = child) {
        child += child + 1 < t->size && t->heap[child + 1].key > t->heap[child].key;
        if (t->heap[child].key < last.key)
            break;
        t->place[(t->heap[at] = t->heap[child]).vertex] = at;
    }
    t->heap[at] = last;
    t->place[last.vertex] = at;
    t->place[best] = ABSENT;
    return best;
}

/* ---- A pass ---- */

/* A vertex gains its own weight, and loses that of its neighbours on the far side. */
static void offer(thinning *t, int32_t v, int far)
{
    const nc_graph g = t->g;
    int64_t gain = g.vertex_weight[v];
    for (int32_t p = g.start[v]; p < g.start[v + 1]; p++)
        gain -= g.vertex_weight[g.index[p]] & -(t->cut.side[g.index[p]] == far);
    rise(t, t->size++, v, gain);
}

static void set_side(thinning *t, int32_t v, int side)
{
    t->cut.weight[t->cut.side[v]] -= t->g.vertex_weight[v];
    t->cut.weight[side] += t->g.vertex_weight[v];
    t->cut.side[v] = (uint8_t)side;
}

static void pull_in(thinning *t, int32_t u, int far)
{
    const nc_graph g = t->g;
    set_side(t, t->changed[t->changes++] = u, NC_SEPARATOR);
    for (int32_t p = g.start[u]; p < g.start[u + 1]; p++) {
        const int32_t at = t->place[g.index[p]];
        if (at != ABSENT)
            rise(t, at, g.index[p], (t->heap[at].key >> 32) + g.vertex_weight[u]);
    }
    offer(t, u, far);
}

/* Undo all changes after the first `kept`, and list the separator that is left. */
static void end_pass(thinning *t, int32_t kept, int far)
{
    while (t->size > 0)
        t->place[t->heap[--t->size].vertex] = ABSENT;
    while (t->changes > kept) {
        const int32_t v = t->changed[--t->changes];
        set_side(t, v, t->cut.side[v] == NC_SEPARATOR ? far : NC_SEPARATOR);
    }
    int32_t count = 0;
    for (int32_t k = 0; k < t->count + kept; k++) {
        const int32_t v = k < t->count ? t->separator[k] : t->changed[k - t->count];
        if (t->cut.side[v] == NC_SEPARATOR)
            t->separator[count++] = v;
    }
    t->count = count;
}

/* Returns whether it gained. */
static bool pass_towards(thinning *t, int near)
{
    const nc_graph g = t->g;
    const int far = 1 - near;
    const int32_t patience = NC_MIN(t->count + LEAST_IDLE, MOST_IDLE);
    double best = nc_cut_cost(t->cut.weight);
    int32_t kept = t->changes = 0;
    t->clock = 0;
    for (int32_t k = 0; k < t->count; k++)
        offer(t, t->separator[k], far);
    for (int32_t idle = 0; t->size > 0 && idle < patience; idle++) {
        const int32_t v = take_best(t);
        set_side(t, t->changed[t->changes++] = v, near);
        for (int32_t p = g.start[v]; p < g.start[v + 1]; p++)
            if (t->cut.side[g.index[p]] == far)
                pull_in(t, g.index[p], far);
        const double cost = nc_cut_cost(t->cut.weight);
        if (cost < best) {
            best = cost;
            kept = t->changes;
            idle = -1;
        } else if (cost > WORSE * best && idle > LEAST_IDLE) {
            break;
        }
    }
    end_pass(t, kept, far);
    return kept > 0;
}

nestchol_status nc_thin_separator(const nc_graph *graph, nc_arena *scratch, nc_cut *cut)
{
    const nc_mark mark = nc_arena_mark(scratch);
    const int32_t n = graph->n;
    thinning t = {*graph,
                  {.side = cut->side},
                  .separator = NC_NEW(scratch, int32_t, n),
                  .heap = NC_NEW(scratch, candidate, n),
                  .place = NC_NEW(scratch, int32_t, n),
                  .changed = NC_NEW(scratch, int32_t, 2 * (int64_t)n)};
    NC_CHECK(scratch);
    memset(t.place, ABSENT, (size_t)n * sizeof *t.place);
    int64_t total = 0, right = 0;
    for (int32_t v = 0; v < n; v++) {
        total += graph->vertex_weight[v];
        right += graph->vertex_weight[v] & -(cut->side[v] == 1);
        if (cut->side[v] == NC_SEPARATOR) {
            t.separator[t.count++] = v;
            t.cut.weight[NC_SEPARATOR] += graph->vertex_weight[v];
        }
    }
    t.cut.weight[1] = right;
    t.cut.weight[0] = total - right - t.cut.weight[NC_SEPARATOR];
    const int lighter = t.cut.weight[1] < t.cut.weight[0];
    for (int pass = 0, futile = 0; pass < MOST_PASSES && futile < 2; pass++)
        futile = pass_towards(&t, (lighter + pass) % 2) ? 0 : futile + 1;
    *cut = t.cut;
    nc_arena_rewind(scratch, mark);
    return NESTCHOL_OK;
}
