/* The file formats. Each is recognised from the first window, and read into tables. */
#ifndef NC_IO_FORMATS_H
#define NC_IO_FORMATS_H

#include <stdio.h>

#include "io/input.h"
#include "io/table.h"
#include "sparse/csr.h"

typedef struct nc_format {
    const char *name;
    bool (*recognise)(const nc_input *in);
    /* With a NULL `matrix`, vectors are wanted. With a matrix they are read if the file has any. */
    nestchol_status (*read)(nc_input *in, nc_table *matrix, nc_table *vectors);
} nc_format;

extern const nc_format nc_matrix_market, nc_harwell_boeing, nc_petsc_binary, nc_columns;

/* Refusals that the formats share. */
#define NC_COMPLEX_REFUSAL "the values are complex, and only real ones will do"
#define NC_PATTERN_REFUSAL "the file is pattern-only: it has no values"

/* What to write; either may be NULL. The values are finite. */
typedef struct nc_output {
    const nc_csr *matrix;
    const nestchol_vectors *vectors;
} nc_output;

/* For nc_write_whole, with an nc_output as the context. */
nestchol_status nc_write_matrix_market(FILE *stream, void *output);
nestchol_status nc_write_petsc_binary(FILE *stream, void *output);

/* Refuse vectors that cannot be written, alone or after the matrix `a`. */
nestchol_status nc_check_output_vectors(const nestchol_vectors *vectors, const nestchol_matrix *a);

/* A Matrix Market array in pieces. The values go by columns. */
void nc_write_array_header(FILE *stream, int64_t rows, int64_t columns);
void nc_write_array_values(FILE *stream, const double *values, int64_t count);

#endif
