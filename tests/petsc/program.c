/* A PETSc program that knows nothing of nestchol. It solves a sequence of systems with one KSP,
 * and prints a line for each: its name, the reason, the iterations and the true residual. */
#include <petscksp.h>

/* The five-point Laplacian plus `shift`, with `skew` added to each coupling to the right. */
static PetscErrorCode assemble(PetscInt side, double shift, double skew, Mat *a)
{
    const PetscInt n = side * side, room = 5;
    PetscInt first, last;
    PetscBool upper;
    PetscFunctionBegin;
    PetscCall(PetscOptionsHasName(NULL, NULL, "-upper", &upper));
    PetscCall(MatCreate(PETSC_COMM_WORLD, a));
    PetscCall(MatSetSizes(*a, PETSC_DECIDE, PETSC_DECIDE, n, n));
    PetscCall(MatSetFromOptions(*a));
    PetscCall(MatSetUp(*a));
    PetscCall(MatSeqAIJSetPreallocation(*a, room, NULL));
    PetscCall(MatMPIAIJSetPreallocation(*a, room, NULL, room, NULL));
    PetscCall(MatGetOwnershipRange(*a, &first, &last));
    for (PetscInt i = first; i < last; i++) { /* PETSc skips a negative column */
        const PetscInt columns[] = {i - side, i % side ? i - 1 : -1, i, (i + 1) % side ? i + 1 : -1,
                                    i + side < n ? i + side : -1};
        const double values[] = {-1, -1, 4 + shift, -1 + skew, -1};
        const PetscInt from = upper ? 2 : 0;
        PetscCall(
            MatSetValues(*a, 1, &i, room - from, columns + from, values + from, INSERT_VALUES));
    }
    PetscCall(MatAssemblyBegin(*a, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(*a, MAT_FINAL_ASSEMBLY));
    PetscFunctionReturn(0);
}

static PetscErrorCode print_outcome(KSP ksp, const char *name, double residual)
{
    const char *reason;
    PetscInt iterations;
    PetscFunctionBegin;
    PetscCall(KSPGetConvergedReasonString(ksp, &reason));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "solve %s %s %d %e\n", name, reason, (int)iterations,
                          residual));
    PetscFunctionReturn(0);
}

/* With the KSP's own matrix, and a random b times `scale`. */
static PetscErrorCode solve_scaled(KSP ksp, double scale, const char *name)
{
    Mat a;
    Vec b, x, r;
    double length, distance;
    PetscFunctionBegin;
    PetscCall(KSPGetOperators(ksp, &a, NULL));
    PetscCall(MatCreateVecs(a, &x, &b));
    PetscCall(VecDuplicate(b, &r));
    PetscCall(VecSetRandom(b, NULL));
    PetscCall(VecScale(b, scale));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(MatResidual(a, b, x, r));
    PetscCall(VecNorm(b, NORM_2, &length));
    PetscCall(VecNorm(r, NORM_2, &distance));
    PetscCall(print_outcome(ksp, name, distance / length));
    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&r));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve(KSP ksp, Mat a, const char *name)
{
    PetscFunctionBegin;
    PetscCall(KSPSetOperators(ksp, a, a));
    PetscCall(solve_scaled(ksp, 1, name));
    PetscFunctionReturn(0);
}

/* Five columns at once, with `gap` unused entries after each column of B. */
static PetscErrorCode solve_columns(KSP ksp, Mat a, PetscInt gap, const char *name)
{
    enum { COUNT = 5 };
    Mat b, x;
    PetscInt rows;
    double *entries, worst = 0;
    PetscFunctionBegin;
    PetscCall(MatGetLocalSize(a, &rows, NULL));
    PetscCall(PetscMalloc1((rows + gap) * COUNT, &entries));
    for (PetscInt k = 0; k < (rows + gap) * COUNT; k++)
        entries[k] = cos(k);
    PetscCall(
        MatCreateDense(PETSC_COMM_WORLD, rows, PETSC_DECIDE, PETSC_DECIDE, COUNT, entries, &b));
    PetscCall(MatDenseSetLDA(b, rows + gap));
    PetscCall(MatDuplicate(b, MAT_DO_NOT_COPY_VALUES, &x));
    PetscCall(KSPMatSolve(ksp, b, x));
    for (PetscInt k = 0; k < COUNT; k++) {
        Vec b_k, x_k, r;
        double length, distance;
        PetscCall(MatDenseGetColumnVecRead(b, k, &b_k));
        PetscCall(MatDenseGetColumnVecRead(x, k, &x_k));
        PetscCall(VecDuplicate(b_k, &r));
        PetscCall(MatResidual(a, b_k, x_k, r));
        PetscCall(VecNorm(b_k, NORM_2, &length));
        PetscCall(VecNorm(r, NORM_2, &distance));
        worst = distance / length <= worst ? worst : distance / length;
        PetscCall(VecDestroy(&r));
        PetscCall(MatDenseRestoreColumnVecRead(x, k, &x_k));
        PetscCall(MatDenseRestoreColumnVecRead(b, k, &b_k));
    }
    PetscCall(print_outcome(ksp, name, worst));
    PetscCall(MatDestroy(&b));
    PetscCall(MatDestroy(&x));
    PetscCall(PetscFree(entries));
    PetscFunctionReturn(0);
}

/* Each way to go on after a right-hand side that cannot be solved for. */
static PetscErrorCode solve_after_nan(KSP ksp, Mat a)
{
    PetscFunctionBegin;
    PetscCall(solve_scaled(ksp, NAN, "nan"));
    PetscCall(solve_scaled(ksp, 1, "next"));
    PetscCall(solve_scaled(ksp, NAN, "nan"));
    PetscCall(solve(ksp, a, "set_again"));
    PetscCall(solve_scaled(ksp, NAN, "nan"));
    PetscCall(solve_columns(ksp, a, 0, "next_columns"));
    PetscFunctionReturn(0);
}

/* The same Mat with another pattern, and a count of changes to it that has not grown. */
static PetscErrorCode solve_replaced(KSP ksp, Mat a)
{
    Mat diagonal;
    PetscInt rows;
    PetscFunctionBegin;
    PetscCall(MatGetLocalSize(a, &rows, NULL));
    PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, rows, rows, PETSC_DECIDE, PETSC_DECIDE, 1, NULL, 0,
                           NULL, &diagonal));
    PetscCall(MatAssemblyBegin(diagonal, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(diagonal, MAT_FINAL_ASSEMBLY));
    PetscCall(MatSetOption(diagonal, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    PetscCall(MatShift(diagonal, 3));
    PetscCall(MatHeaderReplace(a, &diagonal));
    PetscCall(solve(ksp, a, "replaced"));
    PetscFunctionReturn(0);
}

/* Reset the KSP, or under -renew make another. */
static PetscErrorCode start_over(KSP *ksp)
{
    PetscBool renew;
    PetscFunctionBegin;
    PetscCall(PetscOptionsHasName(NULL, NULL, "-renew", &renew));
    PetscCall(KSPReset(*ksp));
    if (renew) {
        PetscCall(KSPDestroy(ksp));
        PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
        PetscCall(KSPSetFromOptions(*ksp));
    }
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    PetscInt side = 30;
    double shift = 0, skew = 0;
    PetscBool spoil, replace;
    KSP ksp;
    Mat a;
    MatNullSpace constants;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-side", &side, NULL));
    PetscCall(PetscOptionsGetReal(NULL, NULL, "-shift", &shift, NULL));
    PetscCall(PetscOptionsGetReal(NULL, NULL, "-skew", &skew, NULL));
    PetscCall(PetscOptionsHasName(NULL, NULL, "-spoil", &spoil));
    PetscCall(PetscOptionsHasName(NULL, NULL, "-replace", &replace));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetFromOptions(ksp));

    PetscCall(assemble(side, shift, skew, &a));
    PetscCall(solve(ksp, a, "first"));
    if (spoil)
        PetscCall(solve_after_nan(ksp, a));
    PetscCall(MatShift(a, 2));
    PetscCall(solve(ksp, a, "shifted"));
    PetscCall(solve_columns(ksp, a, 0, "columns"));
    PetscCall(solve_columns(ksp, a, 3, "gaps"));
    if (replace)
        PetscCall(solve_replaced(ksp, a));
    PetscCall(MatDestroy(&a));

    PetscCall(start_over(&ksp));
    PetscCall(assemble(side / 2, 0, 0, &a));
    PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
    PetscCall(MatSetNearNullSpace(a, constants));
    PetscCall(solve(ksp, a, "smaller"));
    PetscCall(KSPViewFromOptions(ksp, NULL, "-ksp_view"));
    PetscCall(MatNullSpaceDestroy(&constants));
    PetscCall(MatDestroy(&a));
    PetscCall(KSPDestroy(&ksp));
    PetscCall(PetscFinalize());
    return 0;
}
