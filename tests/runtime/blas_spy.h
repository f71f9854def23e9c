/* The linker hands cblas_dsyrk to blas_spy.c, which counts the calls and makes them slow. */
#ifndef TESTS_RUNTIME_BLAS_SPY_H
#define TESTS_RUNTIME_BLAS_SPY_H

#include <stdatomic.h>

extern struct blas_spy {
    atomic_int begun, running;
    atomic_int overlaps; /* calls that began while another ran */
} blas_spy;

#endif
