/* The reverse Cuthill-McKee order, which gives the peers locality and compact partitions. */
#ifndef BENCH_RCM_H
#define BENCH_RCM_H

#include "system.h"

/* order[k] is the unknown of the whole matrix `a` that comes k-th. A vertex's unknowns stay
 * together. The caller frees it. */
int *rcm_order(const matrix_rows *a);

/* Rows first, ..., first + count - 1 of A(order, order), in new arrays. */
matrix_rows permute_rows(const matrix_rows *a, const int *order, int first, int count);

#endif
