/* hypre's PCG, preconditioned by one V-cycle of BoomerAMG.
 * Options: threshold (of strong connections) and aggressive (levels so coarsened). */
#include "solver.h"
#include "support.h"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <stdlib.h>
#include <string.h>

enum { COARSEN_HMIS = 10, INTERPOLATE_EXTENDED_I = 6, INTERPOLATION_ENTRIES = 4 };

typedef struct vector {
    HYPRE_IJVector ij;
    HYPRE_ParVector par;
} vector;

static struct {
    HYPRE_Solver amg, pcg;
    HYPRE_IJMatrix ij;
    HYPRE_ParCSRMatrix a;
    vector b, x;
    int count, *rows;
} hypre;

/* hypre gathers its errors in one flag. Whether it converged is for the harness to judge. */
static void require_no_error(const char *step)
{
    HYPRE_ClearError(HYPRE_ERROR_CONV);
    if (HYPRE_GetError())
        die("hypre: error %d in the %s", HYPRE_GetError(), step);
}

void solver_start(void)
{
    HYPRE_Init();
    HYPRE_BoomerAMGCreate(&hypre.amg);
    HYPRE_BoomerAMGSetMaxIter(hypre.amg, 1);
    HYPRE_BoomerAMGSetTol(hypre.amg, 0);
    HYPRE_BoomerAMGSetCoarsenType(hypre.amg, COARSEN_HMIS);
    HYPRE_BoomerAMGSetInterpType(hypre.amg, INTERPOLATE_EXTENDED_I);
    HYPRE_BoomerAMGSetPMaxElmts(hypre.amg, INTERPOLATION_ENTRIES);
    HYPRE_BoomerAMGSetKeepTranspose(hypre.amg, 1);
    /* The default smoother, l1 Gauss-Seidel forward and then backward, is symmetric. */
}

void solver_set(const char *name, const char *value)
{
    if (strcmp(name, "threshold") == 0)
        HYPRE_BoomerAMGSetStrongThreshold(hypre.amg, to_number(value));
    else if (strcmp(name, "aggressive") == 0)
        HYPRE_BoomerAMGSetAggNumLevels(hypre.amg, (int)to_number(value));
    else
        die("BoomerAMG has no option '%s'", name);
}

/* Exact row sizes let hypre write straight into its own format. */
static void copy_matrix(const matrix_rows *a)
{
    int last = a->first + a->count - 1;
    int *inside = allocate(a->count, sizeof *inside), *outside = allocate(a->count, sizeof *inside);
    int *lengths = allocate(a->count, sizeof *lengths);
    count_entries(a, inside, outside);
    for (int i = 0; i < a->count; i++)
        lengths[i] = inside[i] + outside[i];
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, a->first, last, a->first, last, &hypre.ij);
    HYPRE_IJMatrixSetObjectType(hypre.ij, HYPRE_PARCSR);
    HYPRE_IJMatrixSetDiagOffdSizes(hypre.ij, inside, outside);
    HYPRE_IJMatrixInitialize(hypre.ij);
    HYPRE_IJMatrixSetValues(hypre.ij, a->count, lengths, hypre.rows, a->indices + a->offsets[0],
                            a->values + a->offsets[0]);
    HYPRE_IJMatrixAssemble(hypre.ij);
    HYPRE_IJMatrixGetObject(hypre.ij, (void **)&hypre.a);
    free(inside);
    free(outside);
    free(lengths);
}

static vector make_vector(const matrix_rows *a)
{
    vector v;
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, a->first, a->first + a->count - 1, &v.ij);
    HYPRE_IJVectorSetObjectType(v.ij, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(v.ij);
    HYPRE_IJVectorAssemble(v.ij);
    HYPRE_IJVectorGetObject(v.ij, (void **)&v.par);
    return v;
}

double solver_setup(const matrix_rows *a, double tol)
{
    hypre.count = a->count;
    hypre.rows = allocate(a->count, sizeof *hypre.rows);
    for (int i = 0; i < a->count; i++)
        hypre.rows[i] = a->first + i;
    copy_matrix(a);
    hypre.b = make_vector(a);
    hypre.x = make_vector(a);

    HYPRE_BoomerAMGSetNumFunctions(hypre.amg, a->block);
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &hypre.pcg);
    HYPRE_PCGSetTol(hypre.pcg, tol);
    HYPRE_PCGSetTwoNorm(hypre.pcg, 1);
    HYPRE_PCGSetRecomputeResidual(hypre.pcg, 1);
    HYPRE_PCGSetMaxIter(hypre.pcg, PEER_MAX_ITERATIONS);
    HYPRE_ParCSRPCGSetPrecond(hypre.pcg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, hypre.amg);
    HYPRE_ParCSRPCGSetup(hypre.pcg, hypre.a, hypre.b.par, hypre.x.par);
    require_no_error("set-up");
    return 0;
}

void solver_solve(const double *b, double *x)
{
    HYPRE_IJVectorSetValues(hypre.b.ij, hypre.count, hypre.rows, b);
    HYPRE_ParVectorSetConstantValues(hypre.x.par, 0);
    HYPRE_ParCSRPCGSolve(hypre.pcg, hypre.a, hypre.b.par, hypre.x.par);
    require_no_error("solve");
    HYPRE_IJVectorGetValues(hypre.x.ij, hypre.count, hypre.rows, x);
}

json_t *solver_report(void)
{
    int iterations;
    HYPRE_PCGGetNumIterations(hypre.pcg, &iterations);
    return json_pack("{si}", "iterations", iterations);
}

void solver_stop(void)
{
    HYPRE_ParCSRPCGDestroy(hypre.pcg);
    HYPRE_BoomerAMGDestroy(hypre.amg);
    HYPRE_IJVectorDestroy(hypre.b.ij);
    HYPRE_IJVectorDestroy(hypre.x.ij);
    HYPRE_IJMatrixDestroy(hypre.ij);
    free(hypre.rows);
    HYPRE_Finalize();
}
