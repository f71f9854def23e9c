/* What a Krylov method works with: the product by A, the preconditioner M^-1, and updates of
 * vectors that are spread over the tree. A method numbers its vectors from 0, and the two of one
 * call must differ.
 *
 * The calls read as if each were done at once, but updates wait, and join the pass of the next call
 * that returns a status. So does the backward half of M^-1, and the sum that completes a product. A
 * vector is thus updated while it is in the cache anyway, and a norm that an update gives is there
 * once that next call has returned. */
#ifndef NC_OPERATOR_OPERATOR_H
#define NC_OPERATOR_OPERATOR_H

#include "operator/pass.h"

enum { NC_MOST_VECTORS = 32 };

typedef struct nc_operator nc_operator;
struct nc_operator {
    /* Run op->pass on every node, with room for op->vector_count vectors, and sum over all. It sets
     * op->stopped if any process has been asked to stop. */
    nestchol_status (*run)(nc_operator *op, nc_sums *sums);
    bool alone; /* no other process takes part */
    bool stop_asked, stopped;
    int32_t iteration; /* that labels the tasks; -1 outside a Krylov method */
    int vector_count;

    nc_pass pass;                  /* that is being put together */
    double *norm[NC_MOST_UPDATES]; /* where its updates' norms go */
    int unswept, unsummed;         /* the vectors that await a pass down, and a pass up */
    bool with_halo[NC_MOST_VECTORS];
    nestchol_status failure; /* of a pass that an update had to run */
};

/* Processes must stop together, so others learn of this in the next pass. */
static inline void nc_ask_to_stop(nc_operator *op)
{
    op->stop_asked = true;
    op->stopped |= op->alone;
}

/* Begin to work on so many vectors, whose values are undefined. */
void nc_use_vectors(nc_operator *op, int count);

/* Each `yy` takes the squared norm of the new y, unless it is NULL. */
void nc_zero(nc_operator *op, int y);
void nc_load(nc_operator *op, const nc_arrays *from, int y, nc_scalars yy);
void nc_axpy(nc_operator *op, const nc_scalars a, int x, int y, nc_scalars yy); /* y += a x */
void nc_xpay(nc_operator *op, int x, const nc_scalars a, int y);                /* y = x + a y */

/* z = M^-1 r, and r^T z. */
nestchol_status nc_precondition(nc_operator *op, int r, int z, nc_scalars rz);

/* q = A p. The halos of p must hold their owners' values, as they do in any combination of results
 * of M^-1. */
nestchol_status nc_multiply(nc_operator *op, int p, int q, nc_forms *forms);

nestchol_status nc_unload(nc_operator *op, int y, const nc_arrays *to);

#endif
