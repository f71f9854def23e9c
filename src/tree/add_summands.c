/* From the summands back to the whole matrix. */
#include "sparse/import.h"
#include "tree/summand.h"

/* Count a summand's entries in end[], or with `index` place them there too. */
static nestchol_status add_summand(const nc_summand *s, double multiplier, nc_arena *arena,
                                   const int64_t *start, int64_t *end, int32_t *index,
                                   double *value)
{
    const nc_mark mark = nc_arena_mark(arena);
    nc_rows rows;
    NC_TRY(nc_unpack_rows(&s->matrix, nc_summand_size(s), arena, &rows));
    for (int32_t k = 0; k < rows.n; k++) {
        const int32_t i = s->original[k];
        for (int64_t p = rows.start[k], q = end[i]; index && p < rows.start[k + 1]; p++, q++) {
            index[q] = s->original[rows.index[p]];
            value[q] = rows.value[p] / multiplier;
        }
        end[i] += nc_row_length(&rows, k);
        if (index)
            value[start[i]] += rows.diagonal[k] / multiplier;
    }
    nc_arena_rewind(arena, mark);
    return NESTCHOL_OK;
}

static nestchol_status sort_band(void *context, int64_t band, nc_arena *scratch)
{
    const nc_csr *a = context;
    const nc_range rows = nc_csr_band(a, band);
    for (int32_t i = rows.first; i < rows.end; i++)
        NC_TRY(nc_sort_row((int32_t *)a->index + a->start[i], (double *)a->value + a->start[i],
                           a->start[i + 1] - a->start[i], scratch));
    return NESTCHOL_OK;
}

nestchol_status nc_add_summands(const nc_parallel *parallel, const nc_tree *tree,
                                const nc_summand *summands, double multiplier, nc_peers *peers,
                                nc_arena *arena, nc_csr *a)
{
    const int32_t n = tree->n;
    int64_t *start = NC_NEW(arena, int64_t, (int64_t)n + 1), *end = NC_NEW(arena, int64_t, n);
    double *shared = NC_NEW(arena, double, n - tree->interior);
    NC_CHECK(arena);
    for (int32_t i = 0; i < n; i++)
        start[i + 1] = 1; /* each row begins with its diagonal */
    for (int32_t t = 0; t < tree->count; t++)
        NC_TRY(add_summand(&summands[t], multiplier, arena, start, start + 1, NULL, NULL));
    const int64_t entries = nc_accumulate(start, n);
    int32_t *index = NC_NEW(arena, int32_t, entries);
    double *value = NC_NEW(arena, double, entries);
    NC_CHECK(arena);
    for (int32_t i = 0; i < n; i++) {
        index[start[i]] = i;
        value[start[i]] = 0;
        end[i] = start[i] + 1;
    }
    for (int32_t t = 0; t < tree->count; t++)
        NC_TRY(add_summand(&summands[t], multiplier, arena, start, end, index, value));
    for (int32_t i = tree->interior; i < n; i++)
        shared[i - tree->interior] = value[start[i]];
    if (peers)
        NC_TRY(peers->share(peers, shared, 1));
    for (int32_t i = tree->interior; i < n; i++)
        value[start[i]] = shared[i - tree->interior];
    *a = (nc_csr){n, start, index, value};
    return nc_each(parallel, "sort", nc_csr_bands(a), sort_band, a);
}
