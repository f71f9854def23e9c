/* What the tests across ranks share. Every rank makes the same whole matrices and vectors, gives
 * the library its own rows of them, and checks the gathered result. */
#ifndef NC_TESTS_MPI_RANKS_H
#define NC_TESTS_MPI_RANKS_H

#include "nestchol_mpi.h"
#include "tests/core/support.h"

/* Start MPI, and use all ranks. An argument filters the tests by name. */
void start_ranks(int argc, char **argv);
void stop_ranks(void);

/* The communicator on which the calls below work, and this process's place in it. */
void use_ranks(MPI_Comm communicator);
extern int rank, ranks;

/* How the rows are dealt to the ranks, until the next solver is made. */
typedef enum dealing { EVENLY, ALL_TO_LAST, NONE_TO_FIRST } dealing;
extern dealing deal;

/* The rows of n that this rank gives. */
int32_t first_row(int32_t n);
int32_t row_count(int32_t n);
nestchol_matrix my_rows(matrix a);

/* Options are words such as "method=drop seed=4". The caller destroys its own solver, and a shared
 * one lasts until the next is made. */
nestchol_mpi *own_solver(const char *options);
nestchol_mpi *shared_solver(const char *options);

/* Analyse and factor. These three check that all ranks get the same status and message. */
nestchol_status set_up(nestchol_mpi *mpi, nestchol_matrix rows);
nestchol_status agreed(nestchol_status status);

/* Whole vectors in and out. */
nestchol_status solve_whole(nestchol_mpi *mpi, int32_t n, int count, const double *b,
                            const double *guess, double *x);
double *apply_whole(nestchol_mpi *mpi, int32_t n, int count, const double *r);

/* Solve for a random b in A's range, check the true residual, and give the iterations. */
int64_t assert_solves(nestchol_mpi *mpi, matrix a);

const nestchol_report *report_of(nestchol_mpi *mpi);

int test_solving(void);
int test_failures(void);

#endif
