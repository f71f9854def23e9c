/* A system as the command line gives it, read from its files. */
#ifndef NC_CLI_SYSTEM_H
#define NC_CLI_SYSTEM_H

#include "cli/command.h"

/* Paths; all but the matrix may be NULL. */
typedef struct nc_system_files {
    const char *matrix, *rhs, *guess, *coordinates, *near_null_space, *partition;
} nc_system_files;

typedef struct nc_loaded_system {
    const nestchol_matrix *a;
    nestchol_vectors b;
    const double *guess; /* like b, or NULL */
    double read_seconds; /* without StarPU's start */

    nestchol_file *matrix_file, *rhs_file, *guess_file;
    double *row_sums; /* b = A 1, if no right-hand side was given or stored */
} nc_loaded_system;

/* Read the files or die, and give the solver its hints. Its options must be set by now. */
nc_loaded_system nc_load_system(nestchol_solver *solver, const nc_system_files *files);
void nc_free_system(nc_loaded_system *system);

/* Die if b = A 1 has overflowed. For after the analysis, which names any fault of A's own. */
void nc_check_row_sums(const nc_loaded_system *system);

#endif
