/* Dense Cholesky steps on the Schur complements of a matrix with a unit diagonal. They are written
 * once, and built for floats and doubles and for each instruction set. */
#ifndef NC_FACTOR_DENSE_H
#define NC_FACTOR_DENSE_H

#include "base/isa.h"
#include "factor/panels.h"

/* Only a cancellation or a pivot stops these steps. Each may overwrite what lies above a diagonal.
 */
typedef struct nc_dense_kernels {
    /* Factor the panel's top square as L L^T, and solve the rest against L^T. The pivots are vetted
     * as in pivot.h. */
    nestchol_status (*factor)(nc_panel a, int64_t *null_pivots);

    /* c -= l l1^T or, unless it is to `keep` c, c = -l l1^T. Here l is the last c.rows rows of
     * `pivots`, and l1 is the first c.columns of those. */
    nestchol_status (*update)(nc_panel pivots, bool keep, nc_panel c);

    /* Add the columns of `from` that fall in `to`, which holds a front's columns from `first` on.
     * Row k of `from` is the front's row place[k], and the places rise. */
    void (*extend_add)(nc_panel from, const int32_t *place, int64_t first, nc_panel to);
} nc_dense_kernels;

extern const nc_dense_kernels NC_BUILDS_OF(nc_dense_float), NC_BUILDS_OF(nc_dense_double);

static inline const nc_dense_kernels *nc_dense_kernels_for(nc_isa isa, nc_precision precision)
{
    static const nc_dense_kernels *const builds[][NC_AVX512 + 1] = {
        {NC_ADDRESSES_OF(nc_dense_float)}, {NC_ADDRESSES_OF(nc_dense_double)}};
    return builds[precision == NC_DOUBLE][isa];
}

#endif
