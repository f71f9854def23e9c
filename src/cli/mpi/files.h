/* Files that the ranks read and write together. Each has an even share of the rows. */
#ifndef NC_CLI_MPI_FILES_H
#define NC_CLI_MPI_FILES_H

#include "mpi/comm.h"

/* This rank's rows of a matrix with its stored right-hand sides. It has `n` rows in all, and
 * with `one_triangle` no entries on one side of the diagonal. */
nestchol_status nc_read_my_matrix(nc_comm *comm, nestchol_solver *solver, const char *path,
                                  int64_t *n, bool *one_triangle, nestchol_file **file);

/* This rank's rows of vectors that must have n entries each. */
nestchol_status nc_read_my_vectors(nc_comm *comm, nestchol_solver *solver, const char *path,
                                   int64_t n, nestchol_file **file);

/* Write vectors of n entries as a Matrix Market array. They pass through rank 0 in pieces. */
nestchol_status nc_write_my_vectors(nc_comm *comm, const char *path, int64_t n,
                                    const nestchol_vectors *mine);

#endif
