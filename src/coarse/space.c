#include "coarse/space.h"

#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "coarse/correction.h"
#include "factor/rule.h"
#include "sparse/import.h"
#include "tree/build.h"

/* The coarse solve is sequential, so the aggregates are few. */
enum { LEAST_AGGREGATE = 300, MOST_AGGREGATES = 2048 };

/* Z^T A Z is singular where A is, and its rounding must not turn that into a breakdown. */
static const double SHIFT = 1e-10;

/* Hubs belong to no cluster. They join the first aggregate, where their rows of Z stay zero. */
static int32_t aggregate_of(const nc_coarse_space *s, int32_t i)
{
    return NC_MAX(s->aggregates.of[i], 0);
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
    const nc_coarse_space *s = context;
    const int32_t *member = s->aggregates.member + s->aggregates.range[c].first;
    const int64_t n = s->aggregates.range[c].end - s->aggregates.range[c].first;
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
static void project_row(const nc_coarse_space *s, int32_t i, double *sum, int32_t *slot,
                        int32_t *met, int32_t *count)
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

typedef struct projection {
    const nc_coarse_space *space;
    nc_store store;
    nc_rows *rows; /* of each aggregate */
} projection;

/* One aggregate's rows of the lower triangle of Z^T A Z. */
static nestchol_status project_aggregate(void *context, int64_t c, nc_arena *scratch)
{
    projection *job = context;
    const nc_coarse_space *s = job->space;
    const int64_t modes = s->modes;
    int32_t *slot = NC_ZEROS(scratch, int32_t, s->aggregates.count), count = 0;
    int32_t *met = NC_NEW(scratch, int32_t, s->aggregates.count);
    double *sum = NC_NEW(scratch, double, s->aggregates.count *modes *modes);
    NC_CHECK(scratch);
    for (int32_t t = s->aggregates.range[c].first; t < s->aggregates.range[c].end; t++)
        project_row(s, s->aggregates.member[t], sum, slot, met, &count);
    nc_rows *rows = &job->rows[c];
    NC_TRY(nc_rows_create((int32_t)modes, count * modes * modes,
                          nc_store_arena(&job->store, scratch), rows));
    for (int64_t m = 0, q = 0; m < modes; rows->start[++m] = q)
        for (int64_t e = 0; e < count * modes; e++) {
            rows->index[q] = (int32_t)(met[e / modes] * modes + e % modes);
            rows->value[q] = sum[(e / modes * modes + m) * modes + e % modes];
            q += rows->index[q] <= c * modes + m;
        }
    return NESTCHOL_OK;
}

static nestchol_status gather_product(const nc_rows *product, nc_arena *arena, nc_coarse_space *s)
{
    int64_t entries = 0;
    for (int32_t c = 0; c < s->aggregates.count; c++)
        entries += product[c].start[s->modes];
    nc_rows all;
    NC_TRY(nc_rows_create((int32_t)(s->aggregates.count * s->modes), entries, arena, &all));
    for (int64_t c = 0, at = 0; c < s->aggregates.count; at += product[c++].start[s->modes]) {
        const nc_rows *rows = &product[c];
        memcpy(all.index + at, rows->index, (size_t)rows->start[s->modes] * sizeof *all.index);
        memcpy(all.value + at, rows->value, (size_t)rows->start[s->modes] * sizeof *all.value);
        for (int64_t m = 1; m <= s->modes; m++)
            all.start[c * s->modes + m] = at + rows->start[m];
    }
    const nestchol_matrix lower = {all.n,     all.start,         all.index,
                                   all.value, .offset_bits = 64, .storage = NESTCHOL_ONE_TRIANGLE};
    return nc_import(&nc_serial, &lower, arena, &s->product);
}

static nestchol_status multiply(const nc_parallel *parallel, nc_arena *arena, nc_coarse_space *s)
{
    nc_arena *arenas = NC_NEW(arena, nc_arena, parallel->width);
    nc_rows *rows = NC_NEW(arena, nc_rows, s->aggregates.count);
    NC_CHECK(arena);
    projection job = {s, nc_empty_store(arenas, parallel->width, arena->ledger), rows};
    nestchol_status status =
        nc_each(parallel, "coarse_product", s->aggregates.count, project_aggregate, &job);
    if (status == NESTCHOL_OK)
        status = gather_product(rows, arena, s);
    nc_store_free(&job.store);
    return status;
}

nestchol_status nc_make_coarse_space(const nc_parallel *parallel, nc_arena *arena,
                                     nc_coarse_space *space)
{
    const int32_t n = space->a->n, size = NC_MAX(LEAST_AGGREGATE, n / MOST_AGGREGATES);
    nc_clusters *aggregates = &space->aggregates;
    NC_TRY(nc_grow_clusters(parallel, space->a, n, size, false, arena, aggregates));
    space->basis = NC_ZEROS(arena, float, n * space->modes);
    space->position = NC_NEW(arena, int32_t, aggregates->count * space->modes);
    space->scale = NC_NEW(arena, double, aggregates->count * space->modes);
    NC_TRY(nc_group_clusters(n, arena, aggregates));
    NC_TRY(nc_each(parallel, "coarse_modes", aggregates->count, orthonormalise, space));
    return multiply(parallel, arena, space);
}

/* As a tree of one leaf, whose summand and symbolic factorization go to these blocks. */
static nestchol_status factor_product(nc_coarse_space *s, nc_arena *scratch, nc_block *stored,
                                      nc_block *symbolic, nc_block *factor)
{
    nc_tree tree;
    const nc_model model = {.fields.count = 1, .unit_diagonal = true};
    const nc_summand_recipe leaf = {&s->product,        &tree, 1, &model, .ordering = NC_ORDER_AMD,
                                    .postordered = true};
    NC_TRY(nc_build_tree(&nc_serial, &s->product, &(nc_splitting){.leaves = 1}, scratch, scratch,
                         &tree));
    NC_TRY(nc_build_summand(&leaf, 0, (const nc_block *[2]){NULL}, scratch, stored, NULL));
    const nc_summand summand = nc_open_summand(stored);
    for (int32_t i = 0; i < tree.n; i++) {
        s->position[i] = tree.position[i];
        s->scale[i] = summand.scale[tree.position[i]];
    }
    const nc_recipe recipe = {&nc_exact_rule, .shift = SHIFT};
    NC_TRY(recipe.rule->analyse(&summand, scratch, symbolic, &(nc_forecast){0}));
    return recipe.rule->factor(&(nc_node_job){&recipe, &summand, .symbolic = symbolic,
                                              .scratch = scratch, .factor = factor,
                                              .facts = &(nc_factor_facts){0}});
}

nestchol_status nc_factor_coarse_space(nc_coarse_space *space, nc_arena *scratch, nc_block *factor)
{
    nc_block summand = {.own.ledger = scratch->ledger}, symbolic = summand;
    const nestchol_status status = factor_product(space, scratch, &summand, &symbolic, factor);
    nc_block_free(&summand);
    nc_block_free(&symbolic);
    return status;
}

nestchol_status nc_cut_coarse_basis(const nc_coarse_space *space, const nc_summand *summand,
                                    nc_arena *scratch, nc_block *basis)
{
    const int64_t modes = space->modes;
    nc_coarse_basis z = {.size = nc_summand_size(summand), .modes = (int32_t)modes};
    int32_t *slot = NC_ZEROS(scratch, int32_t, space->aggregates.count); /* from 1, if it is met */
    int32_t *met = NC_NEW(scratch, int32_t, space->aggregates.count);
    NC_CHECK(scratch);
    for (int32_t k = 0; k < z.size; k++) {
        const int32_t c = aggregate_of(space, summand->original[k]);
        if (slot[c] == 0) {
            met[z.count++] = c;
            slot[c] = z.count;
        }
    }
    NC_TRY(nc_create_coarse_basis(basis, &z));
    for (int32_t k = 0; k < z.size; k++) {
        const int32_t i = summand->original[k];
        z.local[k] = slot[aggregate_of(space, i)] - 1;
        memcpy(z.value + k * modes, space->basis + i * modes, (size_t)modes * sizeof *z.value);
    }
    for (int64_t k = 0; k < z.count * modes; k++) {
        const int64_t coarse = met[k / modes] * modes + k % modes;
        z.position[k] = space->position[coarse];
        z.scale[k] = space->scale[coarse];
    }
    return NESTCHOL_OK;
}
