/* The stored form of a summand or of a sparse factor: SELL-C-sigma, with C = NC_LANES.
 *
 * A line is a row of a summand or a column of a factor: a pivot, a diagonal value, and entries.
 * Lines are sorted by length within windows, and a slice runs NC_LANES independent lines side by
 * side, one in each SIMD lane, with one entry of each at every step. A line with no fit companions
 * lies along the lanes in a slice of its own. An entry of padding has the value zero and its
 * pivot's index, and an empty lane has one of the NC_LANES spare indices that follow the real ones:
 * vectors carry that many spare zeros. */
#ifndef NC_SPARSE_SELL_H
#define NC_SPARSE_SELL_H

#include "base/block.h"
#include "sparse/rows.h"

enum { NC_LANES = 8 };

/* How a value is stored. A byte is a whole number that stands for itself times its line's gain. */
typedef enum nc_precision { NC_BYTE = 1, NC_FLOAT = 4, NC_DOUBLE = 8 } nc_precision;

typedef struct nc_sell {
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
} nc_sell;

void nc_arrange_sell(nc_sell *sell, nc_layout *layout);

/* Lines are packed in two steps, so that the block that takes them can be sized in between. */
typedef struct nc_packing {
    nc_sell sizes; /* of the result */
    const nc_rows *lines;
    const int32_t *pivot; /* NULL if line k has pivot k */
    const float *gain;
    int32_t size;
    const int32_t *place;
    double multiplier;
    int32_t *wave;  /* lines of one wave are independent */
    int32_t *order; /* the lines, as they will be stored */
    int32_t *taken; /* how many of them each slice takes */
} nc_packing;

/* Plan to pack the rows of a square matrix with no loss of precision, with `multiplier`, a power of
 * two, on all but their `diagonal`. Row and column i become place[i], unless `place` is NULL. */
nestchol_status nc_plan_rows(const nc_rows *rows, double multiplier, const int32_t *place,
                             nc_arena *scratch, nc_packing *packing);

/* Plan to pack the columns of a triangular factor over `size` unknowns, given in the order of their
 * elimination. A column comes in a later slice than each column that has an entry at its pivot. */
nestchol_status nc_plan_columns(const nc_rows *columns, const int32_t *pivot, int32_t size,
                                nc_precision precision, const float *gain, nc_arena *scratch,
                                nc_packing *packing);

/* Fill the arrays of a `sell` that has the planned sizes. */
void nc_pack(const nc_packing *packing, const nc_sell *sell);

/* Where a line stands in the slices. */
typedef struct nc_line {
    int64_t lane; /* among all slices' lanes */
    int64_t at;   /* of its first value */
    int32_t length, stride;
} nc_line;

/* The lines by their pivots, of which there are n. A pivot without a line gets a length of 0.
 * NULL if memory runs out. */
nc_line *nc_find_lines(const nc_sell *slices, int32_t n, nc_arena *arena);

/* The line's k-th index. Its pivot comes one step before the first. */
static inline int32_t nc_line_index(const nc_sell *slices, nc_line line, int64_t k)
{
    const int64_t at = (line.lane | (NC_LANES - 1)) + 1 + line.at + k * line.stride;
    return slices->wide_index ? ((const int32_t *)slices->index)[at]
                              : ((const uint16_t *)slices->index)[at];
}

static inline double nc_line_value(const nc_sell *slices, nc_line line, int64_t k)
{
    const int64_t at = line.at + k * line.stride;
    if (slices->precision == NC_BYTE)
        return (double)slices->gain[line.lane] * ((const uint8_t *)slices->value)[at];
    return slices->precision == NC_DOUBLE ? ((const double *)slices->value)[at]
                                          : ((const float *)slices->value)[at];
}

/* The same lines as rows. */
nestchol_status nc_unpack_rows(const nc_sell *slices, int32_t n, nc_arena *arena, nc_rows *rows);

/* The bytes that one pass over the slices reads. */
int64_t nc_sell_bytes(const nc_sell *slices);

#endif
