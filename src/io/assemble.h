/* From a file's entries to the arrays that the caller gets. The tables are used up.
 * Messages number entries from 0. */
#ifndef NC_IO_ASSEMBLE_H
#define NC_IO_ASSEMBLE_H

#include "io/table.h"
#include "sparse/csr.h"

typedef struct nc_assembly {
    const nc_parallel *parallel;
    nc_arena *scratch;
    nc_arena *result;
    nc_arena *unsorted; /* holds part of the result only if the file's order left the rows sorted */
} nc_assembly;

/* `result` and `unsorted` must start empty. */
nestchol_status nc_assemble_matrix(const nc_assembly *to, nc_table *table, nc_csr *a);
nestchol_status nc_assemble_vectors(const nc_assembly *to, nc_table *table,
                                    nestchol_vectors *vectors);

/* Add one of the duplicates of entry (i, j) to their sum, or refuse an overflow. */
nestchol_status nc_add_entry(double *sum, int32_t i, int32_t j, double value);

/* Their refusals: of a header that would cost gigabytes, of a matrix where vectors are wanted, and
 * of a symmetric file that gives both (i, j) and (j, i). */
nestchol_status nc_check_row_count(int64_t rows, int64_t entries);
nestchol_status nc_check_not_a_matrix(const nc_table *table);
nestchol_status nc_refuse_pair(int32_t i, int32_t j);

#endif
