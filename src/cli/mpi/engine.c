/* The library has a communicator of its own. So each call first agrees on the command's, where a
 * rank that has failed alone is waiting in nc_die. */
#include "cli/engine.h"

#include "cli/command.h"
#include "cli/mpi/files.h"
#include "cli/wording.h"
#include "nestchol_mpi.h"

static nestchol_mpi *mpi;
static int64_t unknowns;
static bool one_triangle;

static nc_comm *ranks(void)
{
    return (nc_comm *)nc_ranks;
}

static nestchol_status create(nestchol_solver **solver)
{
    NC_TRY(nestchol_mpi_create(MPI_COMM_WORLD, &mpi));
    *solver = nestchol_mpi_solver(mpi);
    return NESTCHOL_OK;
}

static void destroy(nestchol_solver *solver)
{
    (void)solver;
    nestchol_mpi_destroy(mpi);
    mpi = NULL;
}

static nestchol_status analyse(nestchol_solver *solver, const nestchol_matrix *a)
{
    (void)solver;
    NC_TRY(nc_agree(nc_ranks, NESTCHOL_OK));
    const nestchol_status status = nestchol_mpi_analyse(mpi, a);
    if (status == NESTCHOL_NOT_SYMMETRIC && one_triangle) /* which no rank sees in its own rows */
        nc_explain("%s" NC_ONE_TRIANGLE_HINT, nestchol_message());
    return status;
}

static nestchol_status factor(nestchol_solver *solver)
{
    (void)solver;
    NC_TRY(nc_agree(nc_ranks, NESTCHOL_OK));
    return nestchol_mpi_factor(mpi);
}

static nestchol_status solve(nestchol_solver *solver, int64_t count, const double *b,
                             const double *guess, double tol, double *x)
{
    (void)solver;
    NC_TRY(nc_agree(nc_ranks, NESTCHOL_OK));
    return nestchol_mpi_solve(mpi, count, b, guess, tol, x);
}

static nestchol_status report_json(nestchol_solver *solver, int detailed, const char **json)
{
    (void)solver;
    NC_TRY(nc_agree(nc_ranks, NESTCHOL_OK));
    return nestchol_mpi_report_json(mpi, detailed, json);
}

static nestchol_status read_matrix(nestchol_solver *solver, const char *path, nestchol_file **file)
{
    return nc_read_my_matrix(ranks(), solver, path, &unknowns, &one_triangle, file);
}

static nestchol_file *load_vectors(nestchol_solver *solver, const char *path, int64_t n)
{
    (void)n;
    nestchol_file *file = NULL;
    nc_require(nc_read_my_vectors(ranks(), solver, path, unknowns, &file));
    return file;
}

static nestchol_status write_vectors(const char *path, const nestchol_vectors *vectors)
{
    return nc_write_my_vectors(ranks(), path, unknowns, vectors);
}

const nc_engine_calls nc_engine = {create,      destroy,     analyse,      factor,       solve,
                                   report_json, read_matrix, load_vectors, write_vectors};
