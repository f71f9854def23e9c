/* The matrix in one piece, which lasts only as long as one call works on it. */
#ifndef NC_SOLVER_MATRIX_H
#define NC_SOLVER_MATRIX_H

#include "solver/state.h"

typedef struct nc_matrix {
    nc_arena arena;
    nc_csr a;
    nc_features features;
} nc_matrix;

/* Check the caller's matrix, and take it in. */
nestchol_status nc_take_matrix(nestchol_solver *solver, const nestchol_matrix *a, nc_matrix *matrix,
                               nc_survey *survey);

/* Put the solver's matrix together again from its summands. */
nestchol_status nc_recall_matrix(nestchol_solver *solver, nc_matrix *matrix);

/* The summands' diagonal at this process's own unknowns, with 1 for an empty row. */
nestchol_status nc_recall_diagonal(nestchol_solver *solver, nc_arena *arena, double **diagonal);

#endif
