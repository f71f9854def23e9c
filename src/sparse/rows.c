#include "sparse/rows.h"

#include <string.h>

#include "base/isa.h"
#include "sparse/buckets.h"

nestchol_status nc_rows_create(int32_t n, int64_t entries, nc_arena *arena, nc_rows *rows)
{
    rows->n = n;
    rows->with_diagonal = false;
    rows->start = NC_NEW(arena, int64_t, (int64_t)n + 1);
    rows->diagonal = NC_NEW(arena, double, n);
    rows->index = NC_NEW(arena, int32_t, entries);
    rows->value = NC_NEW(arena, double, entries);
    NC_CHECK(arena);
    rows->start[0] = 0;
    return NESTCHOL_OK;
}

nestchol_status nc_rows_reserve(nc_rows *rows, int64_t used, int64_t more, int64_t *capacity,
                                nc_arena *arena)
{
    if (used + more <= *capacity)
        return NESTCHOL_OK;
    *capacity = 2 * (used + more);
    rows->index = NC_COPY(arena, int32_t, *capacity, rows->index, used);
    rows->value = NC_COPY(arena, double, *capacity, rows->value, used);
    NC_CHECK(arena);
    return NESTCHOL_OK;
}

nestchol_status nc_rows_permute(const nc_rows *rows, const int32_t *order, nc_arena *arena,
                                nc_rows *out)
{
    int32_t *place = NC_NEW(arena, int32_t, rows->n);
    NC_TRY(nc_rows_create(rows->n, rows->start[rows->n], arena, out));
    for (int32_t k = 0; k < rows->n; k++)
        place[order[k]] = k;
    int64_t q = 0;
    for (int32_t k = 0; k < rows->n; k++) {
        const int32_t i = order[k];
        for (int64_t p = rows->start[i]; p < rows->start[i + 1]; p++, q++) {
            out->index[q] = place[rows->index[p]];
            out->value[q] = rows->value[p];
        }
        out->start[k + 1] = q;
        out->diagonal[k] = rows->diagonal[i];
    }
    return NESTCHOL_OK;
}

static int32_t place_of(const nc_term *term, int32_t i)
{
    return term->place ? term->place[i] : i;
}

NC_INLINE void list_terms(const nc_term *terms, int count, nc_buckets buckets)
{
    for (const nc_term *term = terms; term < terms + count; term++) {
        const nc_rows rows = *term->rows;
        for (int32_t k = 0; k < rows.n; k++) {
            const int32_t i = place_of(term, k);
            for (int64_t p = rows.start[k], end = rows.start[k + 1]; p < end; p++) {
                const int32_t j = place_of(term, rows.index[p]);
                nc_put_entry(buckets, i, j, rows.value[p]);
                if (term->half)
                    nc_put_entry(buckets, j, i, rows.value[p]);
            }
        }
    }
}

/* slot[j] is where column j last went, so it is in this row if it is past the row's start. */
static void merge_duplicates(const nc_rows *sum, int64_t *slot)
{
    memset(slot, -1, (size_t)sum->n * sizeof *slot);
    int64_t q = 0;
    for (int32_t i = 0; i < sum->n; i++) {
        const int64_t from = sum->start[i], end = sum->start[i + 1], first = q;
        sum->start[i] = first;
        for (int64_t p = from; p < end; p++) {
            const int32_t j = sum->index[p];
            const double value = sum->value[p];
            const bool fresh = slot[j] < first;
            const int64_t at = fresh ? q : slot[j];
            sum->index[q] = j;
            sum->value[q] = 0;
            sum->value[at] += value;
            slot[j] = at;
            q += fresh;
        }
    }
    sum->start[sum->n] = q;
}

int64_t nc_room_for_sum(const nc_term *terms, int count)
{
    int64_t entries = 0;
    for (int t = 0; t < count; t++)
        entries += terms[t].rows->start[terms[t].rows->n] * (terms[t].half ? 2 : 1);
    return entries;
}

nestchol_status nc_rows_sum(const nc_term *terms, int count, nc_arena *scratch, const nc_rows *sum)
{
    const int32_t n = sum->n;
    int64_t *slot = NC_NEW(scratch, int64_t, n);
    NC_CHECK(scratch);
    memset(sum->start, 0, ((size_t)n + 1) * sizeof *sum->start);
    list_terms(terms, count, (nc_buckets){.next = sum->start + 1});
    nc_open_buckets(sum->start, n);
    list_terms(terms, count, (nc_buckets){sum->start + 1, sum->index, sum->value});
    merge_duplicates(sum, slot);
    memset(sum->diagonal, 0, (size_t)n * sizeof *sum->diagonal);
    for (const nc_term *term = terms; term < terms + count; term++)
        for (int32_t k = 0; k < term->rows->n; k++)
            sum->diagonal[place_of(term, k)] += term->rows->diagonal[k];
    return NESTCHOL_OK;
}
