#include "tree/vertices.h"

#include <string.h>

/* A graph that would keep more than this share of the unknowns is not worth making. */
static const double MOST_KEPT = 0.8;

typedef struct search {
    const nc_csr *a;
    int32_t interior;
    int32_t *leader; /* of each unknown: the first with its pattern */
    int32_t *vertex; /* of each leader; -1 for the others */
    nc_vertices *vertices;
    int64_t *start;
    int32_t *index;
} search;

/* Twins are each other's neighbours, and so are found in the row itself. Their rows start alike. */
static int32_t first_twin(const nc_csr *a, int32_t i)
{
    const int32_t *row = a->index + a->start[i];
    const int64_t length = a->start[i + 1] - a->start[i];
    for (int64_t k = 0; k < length && row[k] < i; k++) {
        const int64_t first = a->start[row[k]];
        if (a->start[row[k] + 1] - first == length && a->index[first] == row[0] &&
            !memcmp(a->index + first, row, (size_t)length * sizeof *row))
            return row[k];
    }
    return i;
}

static bool has_many_twins(const nc_csr *a, int32_t interior)
{
    enum { SAMPLES = 256 };
    int leaders = 0;
    for (int k = 0; k < SAMPLES; k++) {
        const int32_t i = nc_sampled_row(interior, k);
        leaders += first_twin(a, i) == i;
    }
    return leaders <= MOST_KEPT * SAMPLES;
}

/* Most twins follow each other, which one comparison shows. */
static nestchol_status find_leaders(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    const search *s = context;
    const nc_csr a = *s->a;
    const nc_range rows = nc_csr_band(&a, band);
    for (int32_t i = rows.first; i < rows.end; i++) {
        const int64_t length = a.start[i + 1] - a.start[i];
        const bool follows = i > rows.first && a.start[i] - a.start[i - 1] == length &&
                             length > 0 &&
                             !memcmp(a.index + a.start[i - 1], a.index + a.start[i],
                                     (size_t)length * sizeof *a.index);
        s->leader[i] = i >= s->interior ? i : follows ? s->leader[i - 1] : first_twin(&a, i);
    }
    return NESTCHOL_OK;
}

/* A leader's row meets all unknowns of a vertex or none, so its leaders are enough. This counts
 * them until there is room for them. */
static nestchol_status join_vertices(void *context, int64_t band, nc_arena *scratch)
{
    (void)scratch;
    const search *s = context;
    const nc_csr a = *s->a;
    const nc_range range = nc_band(s->vertices->graph.n, band, nc_csr_bands(&a));
    for (int32_t v = range.first; v < range.end; v++) {
        const int32_t i = s->vertices->first[v];
        int64_t q = s->index ? s->start[v] : 0;
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++) {
            const int32_t u = s->vertex[a.index[p]];
            if (s->index && u >= 0)
                s->index[q] = u;
            q += u >= 0;
        }
        if (!s->index)
            s->start[v + 1] = q;
    }
    return NESTCHOL_OK;
}

static void number_vertices(const search *s, nc_vertices *v)
{
    for (int32_t i = 0; i < s->a->n; i++) {
        const int32_t leader = s->leader[i] = s->leader[s->leader[i]];
        v->next[i] = s->vertex[i] = -1;
        if (leader == i) {
            v->first[s->vertex[i] = v->graph.n++] = i;
            v->size[s->vertex[i]] = 0;
        } else {
            v->next[i] = v->next[leader];
            v->next[leader] = i;
        }
        v->size[s->vertex[leader]]++;
    }
    v->interior = v->graph.n - (s->a->n - s->interior);
}

nestchol_status nc_find_vertices(const nc_parallel *parallel, const nc_csr *a, int32_t interior,
                                 nc_arena *arena, nc_vertices *vertices)
{
    *vertices = (nc_vertices){*a, .interior = interior};
    if (interior == 0 || !has_many_twins(a, interior))
        return NESTCHOL_OK;
    *vertices = (nc_vertices){.first = NC_NEW(arena, int32_t, a->n),
                              .next = NC_NEW(arena, int32_t, a->n),
                              .size = NC_NEW(arena, int32_t, a->n)};
    search s = {a, interior, NC_NEW(arena, int32_t, a->n), NC_NEW(arena, int32_t, a->n),
                .vertices = vertices};
    NC_CHECK(arena);
    NC_TRY(nc_each(parallel, "vertices", nc_csr_bands(a), find_leaders, &s));
    number_vertices(&s, vertices);
    vertices->graph.start = s.start = NC_NEW(arena, int64_t, vertices->graph.n + 1);
    NC_CHECK(arena);
    NC_TRY(nc_each(parallel, "vertices", nc_csr_bands(a), join_vertices, &s));
    vertices->graph.index = s.index =
        NC_NEW(arena, int32_t, nc_accumulate(s.start, vertices->graph.n));
    NC_CHECK(arena);
    return nc_each(parallel, "vertices", nc_csr_bands(a), join_vertices, &s);
}
