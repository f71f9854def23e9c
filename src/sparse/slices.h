/* The stored form of a summand or of a sparse factor, laid out for vector instructions.
 *
 * A line is a row of a summand or a column of a factor: a pivot, a diagonal value, and entries.
 * A slice runs NC_LANES independent lines side by side, one entry of each at every step. A line
 * with no fit companions lies along the lanes in a slice of its own. An entry of padding has the
 * value zero and its pivot's index, and an empty lane has one of the NC_LANES spare indices that
 * follow the real ones: vectors carry that many spare zeros. */
#ifndef NC_SPARSE_SLICES_H
#define NC_SPARSE_SLICES_H

#include "sparse/rows.h"

enum { NC_LANES = 8 };

/* How a value is stored. A byte is a whole number that stands for itself times its line's gain. */
typedef enum nc_precision { NC_BYTE = 1, NC_FLOAT = 4, NC_DOUBLE = 8 } nc_precision;

typedef struct nc_slices {
    int64_t count;
    int32_t *steps;   /* count; negative for a lone line */
    double *diagonal; /* NC_LANES for each slice */
    float *gain;      /* likewise, for bytes */
    void *index;      /* for each slice NC_LANES pivots, then as many indices for each step */
    void *value;      /* NC_LANES for each step */
    int64_t total_steps;
    int64_t entries; /* without the padding */
    bool wide_index; /* int32_t, or else uint16_t */
    nc_precision precision;
} nc_slices;

/* Pack the rows of a square matrix, with no loss of precision. Row and column i become place[i],
 * unless `place` is NULL. */
nestchol_status nc_pack_rows(const nc_rows *rows, const int32_t *place, nc_arena *arena,
                             nc_arena *scratch, nc_slices *slices);

/* Pack the columns of a triangular factor over `size` unknowns, given in the order of their
 * elimination. A column comes in a later slice than each column that has an entry at its pivot. */
nestchol_status nc_pack_columns(const nc_rows *columns, const int32_t *pivot, int32_t size,
                                nc_precision precision, const float *gain, nc_arena *arena,
                                nc_arena *scratch, nc_slices *slices);

/* The lines by their pivots, of which there are n. One without a line gets an empty row. */
nestchol_status nc_unpack_rows(const nc_slices *slices, int32_t n, nc_arena *arena, nc_rows *rows);

/* The bytes that one pass over the slices reads. */
int64_t nc_slices_bytes(const nc_slices *slices);

#endif
