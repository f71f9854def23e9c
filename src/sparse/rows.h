/* The working form of a node's matrices: rows without their diagonal, in no particular order. */
#ifndef NC_SPARSE_ROWS_H
#define NC_SPARSE_ROWS_H

#include "base/arena.h"

typedef struct nc_rows {
    int32_t n;
    int64_t *start; /* n + 1 */
    int32_t *index;
    double *value;
    double *diagonal;   /* n */
    bool with_diagonal; /* each row lists its diagonal too: only for nc_order and nc_plan_rows */
} nc_rows;

static inline int64_t nc_row_length(const nc_rows *rows, int32_t i)
{
    return rows->start[i + 1] - rows->start[i] - rows->with_diagonal;
}

/* Room for n rows and `entries` entries; start[0] is set. */
nestchol_status nc_rows_create(int32_t n, int64_t entries, nc_arena *arena, nc_rows *rows);

/* Make room for `more` entries after the first `used`, where there is room for *capacity. */
nestchol_status nc_rows_reserve(nc_rows *rows, int64_t used, int64_t more, int64_t *capacity,
                                nc_arena *arena);

/* Row k of `out` is row order[k] of `rows`, with the columns renamed to match. */
nestchol_status nc_rows_permute(const nc_rows *rows, const int32_t *order, nc_arena *arena,
                                nc_rows *out);

/* One term of a sum of symmetric matrices. */
typedef struct nc_term {
    const nc_rows *rows;
    const int32_t *place; /* where its rows and columns go; NULL to stay */
    bool half;            /* it holds each pair once, in either triangle */
} nc_term;

/* The room for entries that their sum needs. */
int64_t nc_room_for_sum(const nc_term *terms, int count);

/* Fill `sum`, which has its n and that room, with both triangles and no duplicates. */
nestchol_status nc_rows_sum(const nc_term *terms, int count, nc_arena *scratch, const nc_rows *sum);

#endif
