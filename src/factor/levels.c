#include "factor/levels.h"

#include <string.h>

#include "base/numbers.h"
#include "factor/dense.h"

static nestchol_status list_candidates(nc_elimination *e)
{
    const int32_t size = e->front.n;
    e->candidate = NC_NEW(e->scratch, int32_t, size);
    e->pivot = NC_NEW(e->scratch, int32_t, size);
    e->capacity = 3 * e->front.start[size] + size;
    NC_TRY(nc_rows_create(size, e->capacity, e->scratch, &e->columns));
    e->columns.n = 0;
    for (int32_t i = e->own + e->halo; i < size; i++)
        e->candidate[e->candidates++] = i;
    for (int32_t i = 0; i < e->own; i++)
        e->candidate[e->candidates++] = i;
    return NESTCHOL_OK;
}

static nestchol_status run_levels(nc_elimination *e, const nc_eliminator *eliminator,
                                  nc_factor_facts *facts)
{
    /* So few would make thin levels, and hardly burden the parent. */
    const int32_t few = e->halo / 16;
    double kappa = e->recipe->kappa;
    while (e->candidates > 0 && !e->crowded && (e->candidates > few || facts->levels == 0)) {
        const int64_t offered = e->candidates, entries = e->columns.start[e->columns.n];
        NC_TRY(eliminator->level(e, kappa));
        nc_add_level(facts, (nc_level){offered, offered - e->candidates,
                                       e->columns.start[e->columns.n] - entries, kappa});
        if (4 * (int64_t)e->candidates > 3 * offered)
            kappa *= 2;
    }
    return NESTCHOL_OK;
}

static nestchol_status make_schur(nc_elimination *e, const nc_eliminator *eliminator,
                                  nc_block *schur)
{
    const int32_t count = e->halo + e->candidates;
    int32_t *rest = NC_NEW(e->scratch, int32_t, count);
    int32_t *place = NC_NEW(e->scratch, int32_t, e->front.n);
    NC_CHECK(e->scratch);
    for (int32_t k = 0; k < count; k++) {
        rest[k] = k < e->halo ? e->own + k : e->candidate[k - e->halo];
        place[rest[k]] = k;
    }
    return eliminator->schur(e, rest, place, schur);
}

/* Factor a Schur complement that has no halo as the dense last level, and leave it empty. */
static nestchol_status finish_densely(const nc_node_job *job, nc_panel last)
{
    const nc_rows schur = nc_open_front(job->schur).rows;
    const int64_t n = last.rows;
    double *value = memset(last.value, 0, (size_t)(n * n) * sizeof *value);
    for (int64_t i = 0; i < n; i++) {
        value[i * n + i] = schur.diagonal[i];
        for (int64_t p = schur.start[i]; p < schur.start[i + 1]; p++)
            value[NC_MIN(i, schur.index[p]) * n + NC_MAX(i, schur.index[p])] = schur.value[p];
    }
    NC_TRY(nc_create_schur(0, 0, job->schur, &(nc_rows){0}));
    nc_add_level(job->facts, (nc_level){n, n, nc_trapezoid_entries(n, n), 0});
    return nc_dense_kernels_for(job->recipe->isa, NC_DOUBLE)
        ->factor(last, &job->facts->null_pivots);
}

/* The candidates that are left go to the parent or, without a halo, to a dense last level. */
static nestchol_status store_factor(const nc_node_job *job, const nc_elimination *e,
                                    nc_factor factor)
{
    const bool dense = e->halo == 0 && e->candidates > 0;
    nc_packing packing;
    nc_stored_panel last = {0};
    NC_TRY(nc_plan_columns(&e->columns, e->pivot, factor.size, e->precision, e->gain, e->scratch,
                           &packing));
    factor.dense.precision = NC_DOUBLE;
    factor.columns = packing.sizes;
    factor.column_count = e->columns.n;
    if (dense)
        last = nc_count_panel(&factor.dense, e->candidates, e->candidates);
    else
        factor.passed_count = e->candidates;
    NC_TRY(nc_create_factor(job->summand, job->factor, &factor));
    nc_pack(&packing, &factor.columns);
    memcpy(factor.pivots, e->pivot, (size_t)factor.column_count * sizeof *e->pivot);
    memcpy(dense ? factor.dense.index : factor.passed, e->candidate,
           (size_t)e->candidates * sizeof *e->candidate);

    job->facts->size = factor.size;
    job->facts->passed_count = factor.passed_count;
    job->facts->bytes = nc_sell_bytes(&factor.columns) + nc_panels_bytes(&factor.dense);
    job->facts->null_pivots = e->null_pivots;
    if (!dense)
        return NESTCHOL_OK;
    factor.dense.panel[0] = last;
    return finish_densely(job, nc_panel_at(&factor.dense, 0));
}

nestchol_status nc_factor_levels(const nc_node_job *job, const nc_eliminator *eliminator)
{
    nc_front front = {0};
    if (job->front)
        front = nc_open_front(job->front);
    else
        NC_TRY(nc_scaled_summand(job->summand, job->recipe, job->scratch, &front.rows));
    nc_elimination e = {job->recipe,       job->scratch,       front.rows,
                        job->summand->own, job->summand->halo, .ordered = !job->front,
                        .seed = job->seed};
    NC_TRY(list_candidates(&e));
    NC_TRY(eliminator->start(&e));
    NC_TRY(run_levels(&e, eliminator, job->facts));
    NC_TRY(make_schur(&e, eliminator, job->schur));
    if (job->front)
        nc_block_free(job->front);
    return store_factor(
        job, &e,
        (nc_factor){.size = front.rows.n, .inherited = {front.inherited[0], front.inherited[1]}});
}
