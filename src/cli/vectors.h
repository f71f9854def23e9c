/* Vectors from a file, that must fit a matrix. */
#ifndef NC_CLI_VECTORS_H
#define NC_CLI_VECTORS_H

#include "nestchol.h"

/* Refuse any but vectors of n entries each. One row of n numbers is taken as a column. */
nestchol_status nc_shape_as_columns(nestchol_vectors *vectors, int64_t n);

/* Such vectors, or death. */
nestchol_file *nc_load_vectors(nestchol_solver *solver, const char *path, int64_t n);

#endif
