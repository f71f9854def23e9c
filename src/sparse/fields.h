/* The fields of a vector problem, such as the three displacements of a solid: how many unknowns a
 * vertex has, and which of them each unknown is. They are read from the matrix's pattern. */
#ifndef NC_SPARSE_FIELDS_H
#define NC_SPARSE_FIELDS_H

#include "base/arena.h"
#include "sparse/csr.h"

typedef struct nc_fields {
    int count;   /* unknowns at a vertex, which is the block size */
    uint8_t *of; /* the field of each unknown; NULL if there is one field */
} nc_fields;

/* A `count` of 0 is detected. */
nestchol_status nc_find_fields(const nc_csr *a, int count, nc_arena *arena, nc_fields *fields);

/* The fields of n unknowns that stand for these rows of a matrix whose fields are interleaved. */
nestchol_status nc_interleave_fields(int32_t n, const int32_t *row, int count, nc_arena *arena,
                                     nc_fields *fields);

/* The length of most runs of rows with equal patterns, or 1 if there is no clear winner. */
int nc_usual_run(const nc_csr *a);

#endif
