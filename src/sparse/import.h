/* From the caller's arrays to nc_csr. */
#ifndef NC_SPARSE_IMPORT_H
#define NC_SPARSE_IMPORT_H

#include "base/parallel.h"
#include "sparse/csr.h"

/* Check all of `a` but the contents of its arrays, and count its stored entries. */
nestchol_status nc_check_description(const nestchol_matrix *a, int64_t *entries);

/* Check `a`, sort its rows, sum its duplicates and mirror a single triangle. `out` points into
 * `arena`, or into the caller's arrays where those need no change. Symmetry is not tested. */
nestchol_status nc_import(const nc_parallel *parallel, const nestchol_matrix *a, nc_arena *arena,
                          nc_csr *out);

/* The same, without mirroring, for the rows from `first` on of a matrix with `columns` columns.
 * The description must have been checked. */
nestchol_status nc_import_rows(const nc_parallel *parallel, const nestchol_matrix *a, int32_t first,
                               int32_t columns, nc_arena *arena, nc_csr *out);

/* Refuse one triangle that has entries below the diagonal and above it. */
nestchol_status nc_check_triangle(bool lower, bool upper);

/* A, with a zero stored wherever only A^T has an entry. */
nestchol_status nc_mirror_pattern(const nc_parallel *parallel, const nc_csr *a, nc_arena *arena,
                                  nc_csr *out);

#endif
