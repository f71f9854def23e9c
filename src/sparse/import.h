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

/* out = (A + A^T) / 2, on the union of the two patterns. */
nestchol_status nc_symmetrize(const nc_parallel *parallel, const nc_csr *a, nc_arena *arena,
                              nc_csr *out);

#endif
