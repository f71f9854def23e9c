/* What every parser produces: a table's entries in the file's order. They are kept in blocks, so
 * memory follows what a file holds and never what its header claims. */
#ifndef NC_IO_TABLE_H
#define NC_IO_TABLE_H

#include "base/parallel.h"

typedef struct nc_triplets {
    struct nc_triplets *next;
    int64_t count;
    int64_t position;      /* of its first value in a dense table; 0 if it follows the last block */
    int32_t *row, *column; /* from 0; NULL until the values have places */
    double *value;
} nc_triplets;

/* An entry's mirror image is this multiple of it. */
typedef enum nc_symmetry { NC_SKEW = -1, NC_GENERAL = 0, NC_SYMMETRIC = 1 } nc_symmetry;

typedef enum nc_layout {
    NC_SPARSE,     /* each value has its row and column */
    NC_BY_COLUMNS, /* dense; only the lower triangle unless NC_GENERAL */
    NC_BY_ROWS     /* dense */
} nc_layout;

typedef struct nc_table {
    bool present;
    int64_t rows, columns;
    nc_symmetry symmetry;
    nc_layout layout;
    nc_triplets *first, *last;
    int64_t count; /* of values, in all blocks */
} nc_table;

/* Start a table, or refuse a shape that is past the limits or should be square and is not. */
nestchol_status nc_table_shape(nc_table *table, int64_t rows, int64_t columns, bool square);

/* An empty block with room for `capacity` values, and for their places if `sparse`. */
nc_triplets *nc_new_block(nc_arena *arena, int64_t capacity, bool sparse);

void nc_table_append(nc_table *table, nc_triplets *block);

/* Give each value of a dense table its place, and leave out the zeros unless `keep_zeros`.
 * A sparse table stays as it is. */
nestchol_status nc_table_place(nc_table *table, bool keep_zeros, nc_arena *arena);

#endif
