/* PETSc's conjugate gradients. Options are PETSc's own without the dash, such as pc_type=gamg. */
#include "solver.h"
#include "support.h"

#include <petscksp.h>

static struct {
    KSP ksp;
    Mat a;
    Vec b, x; /* they borrow the harness's arrays */
} petsc;

static void require(PetscErrorCode code)
{
    if (code)
        die("PETSc: error %d", code);
}

void solver_start(void)
{
    require(PetscInitializeNoArguments());
}

void solver_set(const char *name, const char *value)
{
    char flag[256];
    require(PetscSNPrintf(flag, sizeof flag, "-%s", name));
    require(PetscOptionsSetValue(NULL, flag, value));
}

static void copy_matrix(const matrix_rows *a)
{
    int *inside = allocate(a->count, sizeof *inside), *outside = allocate(a->count, sizeof *inside);
    count_entries(a, inside, outside);
    require(MatCreate(PETSC_COMM_WORLD, &petsc.a));
    require(MatSetSizes(petsc.a, a->count, a->count, a->n, a->n));
    require(MatSetBlockSize(petsc.a, a->block));
    require(MatSetType(petsc.a, MATAIJ));
    /* Each of these two is without effect on the other's type of matrix. */
    require(MatSeqAIJSetPreallocation(petsc.a, 0, inside));
    require(MatMPIAIJSetPreallocation(petsc.a, 0, inside, 0, outside));
    require(MatSetOption(petsc.a, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));
    for (int i = 0; i < a->count; i++) {
        int row = a->first + i, p = a->offsets[i];
        require(MatSetValues(petsc.a, 1, &row, a->offsets[i + 1] - p, a->indices + p, a->values + p,
                             INSERT_VALUES));
    }
    require(MatAssemblyBegin(petsc.a, MAT_FINAL_ASSEMBLY));
    require(MatAssemblyEnd(petsc.a, MAT_FINAL_ASSEMBLY));
    require(MatSetOption(petsc.a, MAT_SPD, PETSC_TRUE));
    free(inside);
    free(outside);
}

static void attach_rigid_body_modes(const matrix_rows *a)
{
    Vec coordinates;
    double *entries;
    require(MatCreateVecs(petsc.a, &coordinates, NULL));
    require(VecGetArray(coordinates, &entries));
    for (int i = 0; i < a->count; i++)
        entries[i] = a->coordinates[i % 3 * (a->n / 3) + (a->first + i) / 3];
    require(VecRestoreArray(coordinates, &entries));

    MatNullSpace modes;
    require(MatNullSpaceCreateRigidBody(coordinates, &modes));
    require(MatSetNearNullSpace(petsc.a, modes));
    require(MatNullSpaceDestroy(&modes));
    require(VecDestroy(&coordinates));
}

double solver_setup(const matrix_rows *a, double tol)
{
    copy_matrix(a);
    if (a->coordinates)
        attach_rigid_body_modes(a);
    require(VecCreateMPIWithArray(PETSC_COMM_WORLD, a->block, a->count, a->n, NULL, &petsc.b));
    require(VecCreateMPIWithArray(PETSC_COMM_WORLD, a->block, a->count, a->n, NULL, &petsc.x));
    require(KSPCreate(PETSC_COMM_WORLD, &petsc.ksp));
    require(KSPSetOperators(petsc.ksp, petsc.a, petsc.a));
    require(KSPSetType(petsc.ksp, KSPCG));
    require(KSPSetNormType(petsc.ksp, KSP_NORM_UNPRECONDITIONED));
    require(KSPSetTolerances(petsc.ksp, tol, 0, PETSC_MAX_REAL, PEER_MAX_ITERATIONS));
    require(KSPSetFromOptions(petsc.ksp));
    require(KSPSetUp(petsc.ksp));
    require(KSPSetUpOnBlocks(petsc.ksp));
    return 0;
}

void solver_solve(const double *b, double *x)
{
    require(VecPlaceArray(petsc.b, b));
    require(VecPlaceArray(petsc.x, x));
    require(KSPSolve(petsc.ksp, petsc.b, petsc.x));
    require(VecResetArray(petsc.b));
    require(VecResetArray(petsc.x));
}

json_t *solver_report(void)
{
    int iterations;
    require(KSPGetIterationNumber(petsc.ksp, &iterations));
    return json_pack("{si}", "iterations", iterations);
}

void solver_stop(void)
{
    require(KSPDestroy(&petsc.ksp));
    require(VecDestroy(&petsc.b));
    require(VecDestroy(&petsc.x));
    require(MatDestroy(&petsc.a));
    require(PetscFinalize());
}
