#include "solver/matrix.h"

#include "sparse/buckets.h"

/* Each part of a shared matrix has only some of a separator's rows, which hides their pattern. So
 * there the fields go by the rows' numbers. */
static nestchol_status find_features(const nestchol_solver *solver, nc_matrix *matrix)
{
    const nc_frame *frame = nc_solver_frame(solver);
    if (!frame)
        return nc_find_features(&matrix->a, solver->block_size, &matrix->arena, &matrix->features);
    nc_fields fields;
    NC_TRY(nc_interleave_fields(matrix->a.n, frame->global, solver->block_size, &matrix->arena,
                                &fields));
    return nc_find_shared_features(&matrix->a, frame->interior, fields, nc_solver_reducer(solver),
                                   &matrix->features);
}

nestchol_status nc_take_matrix(nestchol_solver *solver, const nestchol_matrix *a, nc_matrix *matrix,
                               nc_survey *survey)
{
    const nc_frame *frame = nc_solver_frame(solver);
    const nc_names names = {frame ? frame->base : a->base, frame ? frame->global : NULL};
    NC_TRY(nc_accept_matrix(nc_executor_parallel(solver->executor), a, names, &matrix->arena,
                            &matrix->a, survey));
    return find_features(solver, matrix);
}

/* ---- From the summands ---- */

typedef struct recall {
    nestchol_solver *solver;
    double *diagonal;
    nc_arena *scratch;
    nc_buckets buckets;
} recall;

static nestchol_status put_couplings(void *context, const nc_block *block)
{
    const recall *job = context;
    const nc_summand summand = nc_open_summand(block);
    const double multiplier = job->solver->multiplier;
    const nc_mark mark = nc_arena_mark(job->scratch);
    nc_rows rows;
    NC_TRY(nc_unpack_rows(&summand.matrix, nc_summand_size(&summand), job->scratch, &rows));
    for (int32_t k = 0; k < rows.n; k++) {
        const int32_t i = summand.original[k];
        for (int64_t p = rows.start[k]; p < rows.start[k + 1]; p++)
            nc_put_entry(job->buckets, i, summand.original[rows.index[p]],
                         rows.value[p] / multiplier);
        if (k < summand.own)
            job->diagonal[i] = rows.diagonal[k] / multiplier;
    }
    nc_arena_rewind(job->scratch, mark);
    return NESTCHOL_OK;
}

static nestchol_status put_all_couplings(recall *job)
{
    for (int32_t t = 0; t < job->solver->data.tree.count; t++)
        NC_TRY(nc_read_summand(&job->solver->data, t, put_couplings, job));
    return NESTCHOL_OK;
}

/* The summands give the diagonal of the own rows, and each part needs all of it. */
static nestchol_status list_entries(void *context, nc_range rows, nc_arena *scratch,
                                    nc_buckets buckets)
{
    recall *job = context;
    job->scratch = scratch;
    job->buckets = buckets;
    NC_TRY(put_all_couplings(job));
    if (buckets.index)
        NC_TRY(nc_sum_shared(nc_solver_reducer(job->solver),
                             job->diagonal + job->solver->data.tree.interior, 1));
    for (int32_t i = rows.first; i < rows.end; i++)
        nc_put_entry(buckets, i, i, job->diagonal[i]);
    return NESTCHOL_OK;
}

nestchol_status nc_recall_matrix(nestchol_solver *solver, nc_matrix *matrix)
{
    const int32_t n = solver->data.tree.n;
    recall job = {solver, .diagonal = NC_ZEROS(&matrix->arena, double, n)};
    nc_raw_csr csr = {.start = NC_NEW(&matrix->arena, int64_t, (int64_t)n + 1)};
    NC_CHECK(&matrix->arena);
    NC_TRY(nc_bucket_entries(&nc_serial, &(nc_entry_source){n, 1, list_entries, &job},
                             &matrix->arena, &csr));
    NC_TRY(nc_sort_rows(nc_executor_parallel(solver->executor), n, &csr));
    matrix->a = (nc_csr){n, csr.start, csr.index, csr.value};
    return find_features(solver, matrix);
}

static nestchol_status copy_diagonal(void *diagonal, const nc_block *block)
{
    const nc_summand summand = nc_open_summand(block);
    for (int32_t k = 0; k < summand.own; k++)
        ((double *)diagonal)[summand.original[k]] = 1 / summand.inverse_diagonal[k];
    return NESTCHOL_OK;
}

nestchol_status nc_recall_diagonal(nestchol_solver *solver, nc_arena *arena, double **diagonal)
{
    *diagonal = NC_ZEROS(arena, double, solver->data.tree.n);
    NC_CHECK(arena);
    for (int32_t t = 0; t < solver->data.tree.count; t++)
        NC_TRY(nc_read_summand(&solver->data, t, copy_diagonal, *diagonal));
    return NESTCHOL_OK;
}
