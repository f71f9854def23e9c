/* Building the coarse space of coarse.h. */
#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "factor/exact.h"
#include "solve/coarse.h"
#include "sparse/import.h"
#include "tree/cluster.h"

/* The coarse solve is sequential, so the aggregates are few. */
enum { LEAST_AGGREGATE = 300, MOST_AGGREGATES = 2048 };

/* Z^T A Z is singular where A is, and its rounding must not turn that into a breakdown. */
static const double SHIFT = 1e-10;

typedef struct space {
    const nc_csr *a;
    const double *vectors;
    int64_t modes;
    double multiplier;
    nc_clusters clusters;

    float *basis;     /* `modes` for each unknown */
    nc_rows *product; /* for each aggregate, its rows of Z^T A Z */
    const nc_summand *summands;
    nc_store *store;
    nc_coarse *coarse;
} space;

/* Hubs belong to no cluster. They join the first aggregate, where their rows of Z stay zero. */
static int32_t aggregate_of(const space *s, int32_t i)
{
    return NC_MAX(s->clusters.of[i], 0);
}

static double dot(const double *x, const double *y, int64_t n)
{
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

/* Modified Gram-Schmidt. A vector that depends on the earlier ones becomes zero. */
static nestchol_status orthonormalise(void *context, int64_t c, nc_arena *scratch)
{
    const space *s = context;
    const int32_t *member = s->clusters.member + s->clusters.range[c].first;
    const int64_t n = s->clusters.range[c].end - s->clusters.range[c].first;
    double *columns = NC_NEW(scratch, double, n * s->modes);
    NC_CHECK(scratch);
    for (int64_t m = 0; m < s->modes; m++) {
        double *v = columns + m * n, most = 0;
        for (int64_t t = 0; t < n; t++)
            most = fmax(most, fabs(v[t] = s->vectors[m * s->a->n + member[t]]));
        for (int64_t t = 0; most > 0 && t < n; t++)
            v[t] /= most;
        for (const double *u = columns; u < v; u += n) {
            const double along = dot(u, v, n);
            for (int64_t t = 0; t < n; t++)
                v[t] -= along * u[t];
        }
        const double norm = sqrt(dot(v, v, n));
        for (int64_t t = 0; t < n; t++) {
            v[t] = norm > 1e-7 ? v[t] / norm : 0;
            s->basis[member[t] * s->modes + m] = (float)v[t];
        }
    }
    return NESTCHOL_OK;
}

/* Add row i of A Z, times row i of Z, to the blocks of `sum`, which are listed in `met`. */
static void project_row(const space *s, int32_t i, double *sum, int32_t *slot, int32_t *met,
                        int32_t *count)
{
    const nc_csr *a = s->a;
    const int64_t modes = s->modes;
    for (int64_t p = a->start[i]; p < a->start[i + 1];) {
        const int32_t c = aggregate_of(s, a->index[p]);
        double az[NC_LANES] = {0};
        for (; p < a->start[i + 1] && aggregate_of(s, a->index[p]) == c; p++)
            for (int64_t k = 0; k < modes; k++)
                az[k] += s->multiplier * a->value[p] * s->basis[a->index[p] * modes + k];
        if (slot[c] == 0) {
            memset(sum + *count * modes * modes, 0, (size_t)(modes * modes) * sizeof *sum);
            met[(*count)++] = c;
            slot[c] = *count;
        }
        double *block = sum + (slot[c] - 1) * modes * modes;
        for (int64_t m = 0; m < modes; m++)
            for (int64_t k = 0; k < modes; k++)
                block[m * modes + k] += s->basis[i * modes + m] * az[k];
    }
}

/* One aggregate's rows of the lower triangle of Z^T A Z. */
static nestchol_status project_aggregate(void *context, int64_t c, nc_arena *scratch)
{
    const space *s = context;
    const int64_t modes = s->modes;
    int32_t *slot = NC_ZEROS(scratch, int32_t, s->clusters.count), count = 0;
    int32_t *met = NC_NEW(scratch, int32_t, s->clusters.count);
    double *sum = NC_NEW(scratch, double, s->clusters.count *modes *modes);
    NC_CHECK(scratch);
    for (int32_t t = s->clusters.range[c].first; t < s->clusters.range[c].end; t++)
        project_row(s, s->clusters.member[t], sum, slot, met, &count);
    nc_rows *rows = &s->product[c];
    NC_TRY(nc_rows_create((int32_t)modes, count * modes * modes, nc_store_arena(s->store, scratch),
                          rows));
    for (int64_t m = 0, q = 0; m < modes; rows->start[++m] = q)
        for (int64_t e = 0; e < count * modes; e++) {
            rows->index[q] = (int32_t)(met[e / modes] * modes + e % modes);
            rows->value[q] = sum[(e / modes * modes + m) * modes + e % modes];
            q += rows->index[q] <= c * modes + m;
        }
    return NESTCHOL_OK;
}

static nestchol_status gather_product(const space *s, nc_arena *scratch, nc_csr *e)
{
    int64_t entries = 0;
    for (int32_t c = 0; c < s->clusters.count; c++)
        entries += s->product[c].start[s->modes];
    nc_rows all;
    NC_TRY(nc_rows_create(s->coarse->size, entries, scratch, &all));
    for (int64_t c = 0, at = 0; c < s->clusters.count; at += s->product[c++].start[s->modes]) {
        const nc_rows *rows = &s->product[c];
        memcpy(all.index + at, rows->index, (size_t)rows->start[s->modes] * sizeof *all.index);
        memcpy(all.value + at, rows->value, (size_t)rows->start[s->modes] * sizeof *all.value);
        for (int64_t m = 1; m <= s->modes; m++)
            all.start[c * s->modes + m] = at + rows->start[m];
    }
    const nestchol_matrix lower = {all.n,     all.start,         all.index,
                                   all.value, .offset_bits = 64, .storage = NESTCHOL_ONE_TRIANGLE};
    return nc_import(&nc_serial, &lower, scratch, e);
}

/* Factor Z^T A Z as a tree of one leaf. */
static nestchol_status factor_product(const space *s, nc_arena *scratch)
{
    nc_coarse *coarse = s->coarse;
    nc_arena *arena = &s->store->arena[0];
    nc_csr e;
    nc_tree tree;
    nc_summand summand;
    nc_supernodes supernodes;
    const nc_model model = {.block_size = 1, .unit_diagonal = true};
    const nc_summand_recipe recipe = {1, &model, .ordering = NC_ORDER_AMD, .postordered = true};
    NC_TRY(gather_product(s, scratch, &e));
    NC_TRY(nc_build_tree(&nc_serial, &e, &(nc_splitting){.leaves = 1}, arena, scratch, &tree));
    NC_TRY(nc_build_summands(&nc_serial, &e, &tree, &recipe, s->store, scratch, &summand));
    NC_TRY(nc_find_supernodes(&summand, arena, scratch, &supernodes));
    nc_block schur = {0};
    const nestchol_status status =
        nc_factor_supernodes(&summand, &supernodes, &(nc_factor_recipe){NC_EXACT, .shift = SHIFT},
                             arena, scratch, &coarse->factor, &schur);
    nc_arena_free(&schur.arena);
    NC_TRY(status);
    coarse->position = tree.position;
    coarse->solution = NC_NEW(arena, double, (int64_t)e.n *NC_LANES);
    coarse->work = NC_NEW(arena, double, (int64_t)e.n *NC_LANES);
    NC_CHECK(arena);
    return NESTCHOL_OK;
}

static nestchol_status make_part(void *context, int64_t t, nc_arena *scratch)
{
    const space *s = context;
    const int32_t size = nc_summand_size(&s->summands[t]), *original = s->summands[t].original;
    nc_arena *arena = nc_store_arena(s->store, scratch);
    nc_coarse_part *part = &s->coarse->parts[t];
    int32_t *slot = NC_ZEROS(scratch, int32_t, s->clusters.count);
    *part = (nc_coarse_part){.aggregate = NC_NEW(arena, int32_t, s->clusters.count)};
    part->local = NC_NEW(arena, int32_t, size);
    part->basis = NC_NEW(arena, float, size * s->modes);
    NC_CHECK(scratch);
    NC_CHECK(arena);
    for (int32_t k = 0; k < size; k++) {
        const int32_t c = aggregate_of(s, original[k]);
        if (slot[c] == 0) {
            part->aggregate[part->count++] = c;
            slot[c] = part->count;
        }
        part->local[k] = slot[c] - 1;
        memcpy(part->basis + k * s->modes, s->basis + original[k] * s->modes,
               (size_t)s->modes * sizeof(float));
    }
    return NESTCHOL_OK;
}

nestchol_status nc_build_coarse(const nc_parallel *parallel, const nc_csr *a, double multiplier,
                                const double *vectors, int modes, const nc_summand *summands,
                                int32_t nodes, nc_store *store, nc_arena *scratch,
                                nc_coarse *coarse)
{
    space s = {
        a, vectors, modes, multiplier, .summands = summands, .store = store, .coarse = coarse};
    const int32_t size = NC_MAX(LEAST_AGGREGATE, a->n / MOST_AGGREGATES);
    NC_TRY(nc_grow_clusters(parallel, a, a->n, size, false, scratch, &s.clusters));
    *coarse = (nc_coarse){.size = s.clusters.count * modes};
    coarse->parts = NC_NEW(&store->arena[0], nc_coarse_part, nodes);
    NC_CHECK(&store->arena[0]);
    s.basis = NC_ZEROS(scratch, float, (int64_t)a->n *modes);
    s.product = NC_NEW(scratch, nc_rows, s.clusters.count);
    NC_TRY(nc_group_clusters(a->n, scratch, &s.clusters));
    NC_TRY(nc_each(parallel, "coarse_basis", s.clusters.count, orthonormalise, &s));
    NC_TRY(nc_each(parallel, "coarse_product", s.clusters.count, project_aggregate, &s));
    NC_TRY(nc_each(parallel, "coarse_part", nodes, make_part, &s));
    NC_TRY(factor_product(&s, scratch));
    coarse->modes = modes;
    return NESTCHOL_OK;
}
