/* Spreading a matrix over a tree, as solver->plan says. */
#ifndef NC_SOLVER_SPREAD_H
#define NC_SOLVER_SPREAD_H

#include "solver/matrix.h"

/* Refuse one that is for another count of unknowns. */
nestchol_status nc_check_near_null_space(const nestchol_solver *solver, int64_t n);

/* Build a tree in place of the old one, which leaves the solver without a matrix. */
nestchol_status nc_dissect_matrix(nestchol_solver *solver, nc_matrix *matrix);

/* Give the new tree its summands, its symbolic factorization and its coarse space. */
nestchol_status nc_fill_tree(nestchol_solver *solver, nc_matrix *matrix);

/* Replace the summands' values, and nothing else. */
nestchol_status nc_refill_tree(nestchol_solver *solver, nc_matrix *matrix);

/* Make the coarse space that of this matrix or, with NULL, of the one in the summands. */
nestchol_status nc_renew_coarse_space(nestchol_solver *solver, nc_matrix *matrix);

#endif
