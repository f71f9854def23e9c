/* nestchol across MPI ranks. Link libnestchol-mpi in place of libnestchol: it holds all of both.
 * SPDX-License-Identifier: BSD-3-Clause
 *
 * Each rank gives consecutive rows of A and b, in the order of the ranks, and gets the same rows of
 * x. A rank may have none. No rank ever holds the whole matrix or a whole vector.
 *
 * Every call but nestchol_mpi_solver is collective, and returns the same status and message on all
 * ranks. MPI must provide MPI_THREAD_SERIALIZED or more. */
#ifndef NESTCHOL_MPI_H
#define NESTCHOL_MPI_H

#include <mpi.h>

#include "nestchol.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct nestchol_mpi nestchol_mpi;

/* A process may hold solvers on any communicators, and must use them one at a time.
 * Ranks that may run on the same cores divide them: the calling thread stays bound to its share
 * until it destroys the solver. */
NESTCHOL_API nestchol_status nestchol_mpi_create(MPI_Comm communicator, nestchol_mpi **mpi);

/* Accepts NULL. Call it before MPI_Finalize. */
NESTCHOL_API void nestchol_mpi_destroy(nestchol_mpi *mpi);

/* This rank's solver: for the options, which must be the same on all ranks, and for the monitor,
 * nestchol_cancel, the report and the trace. Do not analyse, factor or solve through it. */
NESTCHOL_API nestchol_solver *nestchol_mpi_solver(nestchol_mpi *mpi);

/* `rows` holds this rank's rows: its n counts them, and its indices are columns of the whole A. */
NESTCHOL_API nestchol_status nestchol_mpi_analyse(nestchol_mpi *mpi, const nestchol_matrix *rows);

NESTCHOL_API nestchol_status nestchol_mpi_factor(nestchol_mpi *mpi);

/* As nestchol_solve and nestchol_apply, on this rank's rows of each vector. */
NESTCHOL_API nestchol_status nestchol_mpi_solve(nestchol_mpi *mpi, int64_t count, const double *b,
                                                const double *guess, double tol, double *x);
NESTCHOL_API nestchol_status nestchol_mpi_apply(nestchol_mpi *mpi, int64_t count, const double *r,
                                                double *z);

/* As nestchol_report_json, with the largest "peak_bytes" of any rank, and with "ranks": for each,
 * its unknowns, workers, first_processor, peak_bytes, the process's peak_rss, bytes_sent in all,
 * and the solve_messages and solve_bytes that its tasks sent in the last solve or application. */
NESTCHOL_API nestchol_status nestchol_mpi_report_json(nestchol_mpi *mpi, int detailed,
                                                      const char **json);

#ifdef __cplusplus
}
#endif
#endif
