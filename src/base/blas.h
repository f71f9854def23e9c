/* Makes each build of OpenBLAS, serial, threaded or OpenMP, safe to call from many workers at once,
 * and keeps it from starting threads of its own. */
#ifndef NC_BASE_BLAS_H
#define NC_BASE_BLAS_H

#include "base/status.h"

/* Bracket each phase that uses the BLAS or LAPACK, on the calling thread. */
nestchol_status nc_blas_hold(int workers);
void nc_blas_release(void);

/* Bracket each call to them, on the thread that makes it. These brackets must not nest. */
void nc_blas_enter(void);
void nc_blas_leave(void);

#endif
