/* As in Saad, Iterative Methods for Sparse Linear Systems, algorithm 9.1. Each scalar has a value
 * for every right-hand side c. One that has ended gets alpha = beta = 0, so its x stays. */
#include "krylov/cg.h"

enum { X, R, Z, Q, P, VECTORS };

nestchol_status nc_cg(nc_operator *op, const nc_arrays *b, const nc_arrays *x,
                      nc_progress *progress)
{
    nc_scalars alpha = {0}, minus_alpha = {0}, beta = {0}, rz, next_rz;
    nc_scalars rr, xx = {0}; /* for the stopping tests */
    nc_forms forms;

    nc_use_vectors(op, VECTORS);
    nc_zero(op, X);                        /* x = 0 */
    nc_zero(op, P);                        /* p = 0 */
    nc_load(op, b, R, rr);                 /* r = b */
    NC_TRY(nc_precondition(op, R, Z, rz)); /* z = M^-1 r */
    nc_begin_run(progress, rr, rz);

    while (nc_next_iteration(progress, op)) {
        nc_xpay(op, Z, beta, P);               /* p = z + beta p */
        NC_TRY(nc_multiply(op, P, Q, &forms)); /* q = A p */
        for (int c = 0; c < progress->count; c++) {
            alpha[c] = nc_may_step(progress, c, &forms, xx[c]) ? rz[c] / forms.pap[c] : 0;
            minus_alpha[c] = -alpha[c];
        }
        nc_axpy(op, minus_alpha, Q, R, rr);         /* r = r - alpha q */
        NC_TRY(nc_precondition(op, R, Z, next_rz)); /* z = M^-1 r */
        nc_axpy(op, alpha, P, X, xx);               /* x = x + alpha p */
        for (int c = 0; c < progress->count; c++) {
            beta[c] = nc_may_go_on(progress, c, rr[c], next_rz[c]) ? next_rz[c] / rz[c] : 0;
            rz[c] = next_rz[c];
        }
        nc_end_iteration(progress, op);
    }
    return nc_unload(op, X, x);
}

nestchol_status nc_single_step(nc_operator *op, const nc_arrays *b, const nc_arrays *x,
                               nc_progress *progress)
{
    nc_scalars alpha = {0}, minus_alpha = {0}, rz, rr;
    nc_forms forms;

    nc_use_vectors(op, VECTORS - 1);
    nc_load(op, b, R, rr);                 /* r = b */
    NC_TRY(nc_precondition(op, R, Z, rz)); /* z = M^-1 r */
    nc_begin_run(progress, rr, rz);
    if (!nc_next_iteration(progress, op)) {
        nc_zero(op, X);
        return nc_unload(op, X, x);
    }
    NC_TRY(nc_multiply(op, Z, Q, &forms)); /* q = A z */
    for (int c = 0; c < progress->count; c++) {
        alpha[c] = nc_may_step(progress, c, &forms, 0);
        minus_alpha[c] = -alpha[c];
    }
    nc_zero(op, X);
    nc_axpy(op, alpha, Z, X, NULL);     /* x = z */
    nc_axpy(op, minus_alpha, Q, R, rr); /* r = r - q */
    NC_TRY(nc_unload(op, X, x));
    for (int c = 0; c < progress->count; c++)
        nc_may_go_on(progress, c, rr[c], 0);
    nc_end_iteration(progress, op);
    return NESTCHOL_OK;
}
