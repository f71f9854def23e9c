/* The inner loops of a pass, built once for each instruction set. Vectors are as in pass.h, and
 * sums are added to. */
#ifndef NC_OPERATOR_KERNELS_H
#define NC_OPERATOR_KERNELS_H

#include "factor/panels.h"
#include "operator/pass.h"

typedef struct nc_kernels {
    /* y = D^-1 L^-1 y at the pivots, with the updates added to the other unknowns. `work` holds the
     * tallest panel's rows. */
    void (*forward_sparse)(const nc_sell *l, int width, double *y, double *rz);
    void (*forward_dense)(const nc_panels *l, int width, double *y, double *work, double *rz);
    /* y = L^-T y, where y has n rows. */
    void (*backward_sparse)(const nc_sell *l, int32_t n, int width, double *y);
    void (*backward_dense)(const nc_panels *l, int width, double *y, double *work);
    /* q = A p. */
    void (*multiply)(const nc_sell *a, int width, const double *p, double *q, nc_forms *forms);

    /* Over n rows: y += a x, with its new squared norm; y = x + a y; y = S x, with x^T y; and the
     * squared norm of y alone. Only `scale` may have y = x. */
    void (*axpy)(int32_t n, int width, const double *a, const double *x, double *y, double *yy);
    void (*xpay)(int32_t n, int width, const double *x, const double *a, double *y);
    void (*scale)(int32_t n, int width, const double *s, const double *x, double *y, double *xy);
    void (*square)(int32_t n, int width, double *y, double *yy);
} nc_kernels;

extern const nc_kernels NC_BUILDS_OF(nc_kernels);

static inline const nc_kernels *nc_kernels_for(nc_isa isa)
{
    static const nc_kernels *const builds[] = {NC_ADDRESSES_OF(nc_kernels)};
    return builds[isa];
}

#endif
