/* What differs between solving in one process and across ranks. The command nestchol links
 * engine.c, and nestchol-mpi links mpi/engine.c, where matrices and vectors are this rank's rows
 * and every call is collective. */
#ifndef NC_CLI_ENGINE_H
#define NC_CLI_ENGINE_H

#include "nestchol.h"

/* Each is like the call of the same name in nestchol.h. */
typedef struct nc_engine_calls {
    nestchol_status (*create)(nestchol_solver **solver);
    void (*destroy)(nestchol_solver *solver);
    nestchol_status (*analyse)(nestchol_solver *solver, const nestchol_matrix *a);
    nestchol_status (*factor)(nestchol_solver *solver);
    nestchol_status (*solve)(nestchol_solver *solver, int64_t count, const double *b,
                             const double *guess, double tol, double *x);
    nestchol_status (*report_json)(nestchol_solver *solver, int detailed, const char **json);
    nestchol_status (*read_matrix)(nestchol_solver *solver, const char *path, nestchol_file **file);

    /* Vectors for the matrix that was read, which has n rows here; or death. */
    nestchol_file *(*load_vectors)(nestchol_solver *solver, const char *path, int64_t n);
    /* As a Matrix Market array. */
    nestchol_status (*write_vectors)(const char *path, const nestchol_vectors *vectors);
} nc_engine_calls;

extern const nc_engine_calls nc_engine;

#endif
