/* The preconditioner "nestchol" for PETSc, as a library that -dll_append loads. */
#include <nestchol_mpi.h>
#include <petsc/private/pcimpl.h>

#include "failures.h"

#if !defined(PETSC_USE_REAL_DOUBLE) || defined(PETSC_USE_COMPLEX)
#error "nestchol needs a PETSc whose scalars are real doubles"
#endif

typedef struct plugin {
    nestchol_mpi *ranks;     /* NULL in one process */
    nestchol_solver *solver; /* or else theirs */
    int option_count;
    char **given;    /* for each row of the option table, the user's text or NULL */
    PetscBool solve; /* an application is a whole solve */
    PetscBool factored;
} plugin;

/* ---- Options ---- */

#if PETSC_VERSION_GE(3, 23, 0)
typedef PetscOptionItems option_items;
#else
typedef PetscOptionItems *option_items;
#endif

/* PETSc's macros need this name for the last parameter. */
static PetscErrorCode read_option(PC pc, int index, option_items PetscOptionsObject)
{
    plugin *self = pc->data;
    const nestchol_option *option = nestchol_option_at(index);
    char flag[128], text[128];
    PetscBool found;
    PetscFunctionBegin;
    PetscCall(PetscSNPrintf(flag, sizeof flag, "-pc_nestchol_%s", option->name));
    for (char *dash = flag; (dash = strchr(dash + 1, '-'));)
        *dash = '_';
    const char *current = self->given[index] ? self->given[index] : option->fallback;
    PetscCall(PetscOptionsString(flag, option->help, option->choices ? option->choices : "a number",
                                 current, text, sizeof text, &found));
    if (found) {
        PetscCheck(nestchol_set(self->solver, option->name, text) == NESTCHOL_OK, PETSC_COMM_SELF,
                   PETSC_ERR_ARG_WRONG, "nestchol: -%s%s: %s", nc_prefix_of(pc), flag + 1,
                   nestchol_message());
        PetscCall(PetscFree(self->given[index]));
        PetscCall(PetscStrallocpy(text, &self->given[index]));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode set_from_options(PC pc, option_items PetscOptionsObject)
{
    plugin *self = pc->data;
    PetscFunctionBegin;
    PetscOptionsHeadBegin(PetscOptionsObject, "nestchol options");
    PetscCall(PetscOptionsBool("-pc_nestchol_solve",
                               "Run nestchol's own PCG in each application, for -ksp_type preonly",
                               NULL, self->solve, &self->solve, NULL));
    for (int k = 0; k < self->option_count; k++)
        PetscCall(read_option(pc, k, PetscOptionsObject));
    PetscOptionsHeadEnd();
    PetscFunctionReturn(0);
}

/* ---- Set-up ---- */

static PetscErrorCode pass_near_null_space(PC pc)
{
    const plugin *self = pc->data;
    MatNullSpace space;
    PetscBool constant;
    PetscInt n, count;
    const Vec *vectors;
    double *values;
    PetscFunctionBegin;
    PetscCall(MatGetNearNullSpace(pc->pmat, &space));
    if (!space || self->ranks)
        PetscFunctionReturn(0);
    PetscCall(MatGetSize(pc->pmat, &n, NULL));
    PetscCall(MatNullSpaceGetVecs(space, &constant, &count, &vectors));
    PetscCall(PetscMalloc1((size_t)n * (count + 1), &values));
    for (PetscInt k = 0; k < count; k++) {
        const double *entries;
        PetscCall(VecGetArrayRead(vectors[k], &entries));
        PetscCall(PetscArraycpy(values + (size_t)n * k, entries, n));
        PetscCall(VecRestoreArrayRead(vectors[k], &entries));
    }
    for (PetscInt i = 0; i < n; i++)
        values[(size_t)n * count + i] = 1;
    const nestchol_status status =
        nestchol_set_near_null_space(self->solver, n, count + (constant ? 1 : 0), values);
    PetscCall(PetscFree(values));
    PetscCall(nc_require(pc, status));
    PetscFunctionReturn(0);
}

/* A copy of this rank's rows, as MATSEQAIJ with the columns of the whole. */
static PetscErrorCode get_my_rows(Mat a, Mat *rows)
{
    Mat aij = NULL;
    PetscBool is_aij;
    PetscFunctionBegin;
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)a, MATMPIAIJ, &is_aij));
    if (!is_aij)
        PetscCall(MatConvert(a, MATMPIAIJ, MAT_INITIAL_MATRIX, &aij));
    PetscCall(MatMPIAIJGetLocalMat(is_aij ? a : aij, MAT_INITIAL_MATRIX, rows));
    PetscCall(MatDestroy(&aij));
    PetscFunctionReturn(0);
}

/* A new reference to `a` as MATSEQAIJ, which is a copy only for another format. */
static PetscErrorCode get_rows(Mat a, Mat *rows)
{
    Mat block;
    PetscBool is_aij;
    PetscFunctionBegin;
    PetscCall(MatGetDiagonalBlock(a, &block));
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)block, MATSEQAIJ, &is_aij));
    if (is_aij) {
        PetscCall(PetscObjectReference((PetscObject)block));
        *rows = block;
    } else {
        PetscCall(MatConvert(block, MATSEQAIJ, MAT_INITIAL_MATRIX, rows));
    }
    PetscFunctionReturn(0);
}

static nestchol_status factor(const plugin *self, const nestchol_matrix *a, PetscBool same_pattern)
{
    if (same_pattern && !self->ranks)
        return nestchol_update(self->solver, a, NESTCHOL_REFACTOR);
    const nestchol_status status =
        self->ranks ? nestchol_mpi_analyse(self->ranks, a) : nestchol_analyse(self->solver, a);
    if (status != NESTCHOL_OK)
        return status;
    return self->ranks ? nestchol_mpi_factor(self->ranks) : nestchol_factor(self->solver);
}

static PetscErrorCode factor_matrix(PC pc, PetscBool same_pattern, nestchol_status *status)
{
    const plugin *self = pc->data;
    Mat rows;
    const PetscInt *offsets, *indices;
    const double *values;
    PetscInt n;
    PetscBool done;
    PetscFunctionBegin;
    PetscCall(self->ranks ? get_my_rows(pc->pmat, &rows) : get_rows(pc->pmat, &rows));
    PetscCall(MatGetRowIJ(rows, 0, PETSC_FALSE, PETSC_FALSE, &n, &offsets, &indices, &done));
    PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "nestchol: the matrix gives no rows");
    PetscCall(MatSeqAIJGetArrayRead(rows, &values));
    const int bits = 8 * sizeof(PetscInt);
    const nestchol_matrix a = {n, offsets, indices, values, bits, bits, 0, NESTCHOL_BOTH_TRIANGLES};
    *status = factor(self, &a, same_pattern);
    PetscCall(MatSeqAIJRestoreArrayRead(rows, &values));
    PetscCall(MatRestoreRowIJ(rows, 0, PETSC_FALSE, PETSC_FALSE, &n, &offsets, &indices, &done));
    PetscCall(MatDestroy(&rows));
    PetscFunctionReturn(0);
}

static PetscErrorCode check_threads(MPI_Comm communicator)
{
    int level;
    PetscFunctionBegin;
    PetscCallMPI(MPI_Query_thread(&level));
    PetscCheck(level >= MPI_THREAD_SERIALIZED, communicator, PETSC_ERR_SUP_SYS,
               "nestchol needs MPI_THREAD_SERIALIZED across ranks: name the plug-in in LD_PRELOAD "
               "too, or set PETSC_MPI_THREAD_REQUIRED before PetscInitialize");
    PetscFunctionReturn(0);
}

static void destroy_solver(plugin *self)
{
    if (self->ranks)
        nestchol_mpi_destroy(self->ranks);
    else
        nestchol_destroy(self->solver);
    self->ranks = NULL;
    self->solver = NULL;
}

/* Free the factor, and keep the options. */
static PetscErrorCode reset(PC pc)
{
    plugin *self = pc->data;
    MPI_Comm communicator = PetscObjectComm((PetscObject)pc);
    PetscMPIInt processes;
    PetscFunctionBegin;
    self->factored = PETSC_FALSE;
    destroy_solver(self);
    PetscCallMPI(MPI_Comm_size(communicator, &processes));
    if (processes > 1) {
        PetscCall(check_threads(communicator));
        PetscCall(nc_require(pc, nestchol_mpi_create(communicator, &self->ranks)));
        self->solver = nestchol_mpi_solver(self->ranks);
    } else {
        PetscCall(nc_require(pc, nestchol_create(&self->solver)));
    }
    if (!self->solve) /* a factor in floats would be made again at its first application */
        PetscCall(nc_require(pc, nestchol_set(self->solver, "precision", "double")));
    for (int k = 0; k < self->option_count; k++) {
        const char *name = nestchol_option_at(k)->name;
        if (self->given[k])
            PetscCall(nc_require(pc, nestchol_set(self->solver, name, self->given[k])));
    }
    PetscFunctionReturn(0);
}

/* PETSc can take a new pattern for the old one, as after MatHeaderReplace. The update then refuses
 * the matrix. */
static PetscErrorCode set_up(PC pc)
{
    plugin *self = pc->data;
    nestchol_status status = NESTCHOL_OK;
    PetscFunctionBegin;
    const PetscBool same_pattern = self->factored && pc->flag == SAME_NONZERO_PATTERN;
    if (same_pattern)
        PetscCall(factor_matrix(pc, PETSC_TRUE, &status));
    if (!same_pattern || status == NESTCHOL_BAD_INPUT) {
        PetscCall(reset(pc));
        PetscCall(pass_near_null_space(pc));
        PetscCall(factor_matrix(pc, PETSC_FALSE, &status));
    }
    self->factored = status == NESTCHOL_OK;
    PetscCall(nc_note_set_up(pc, status));
    PetscFunctionReturn(0);
}

/* ---- Application ---- */

static nestchol_status solve_or_apply(const plugin *self, PetscInt count, const double *r,
                                      double *z)
{
    if (self->ranks)
        return self->solve ? nestchol_mpi_solve(self->ranks, count, r, NULL, 0, z)
                           : nestchol_mpi_apply(self->ranks, count, r, z);
    return self->solve ? nestchol_solve(self->solver, count, r, NULL, 0, z)
                       : nestchol_apply(self->solver, count, r, z);
}

static PetscErrorCode fill(PC pc, PetscInt count, double value, double *z)
{
    PetscInt n;
    PetscFunctionBegin;
    PetscCall(MatGetLocalSize(pc->pmat, &n, NULL));
    for (size_t k = 0; k < (size_t)n * count; k++)
        z[k] = value;
    PetscFunctionReturn(0);
}

/* Infinities are PETSc's sign of a failure. */
static PetscErrorCode conclude(PC pc, nestchol_status status, PetscInt count, double *z)
{
    PetscFunctionBegin;
    PetscCall(nc_note_application(pc, status));
    if (status != NESTCHOL_OK)
        PetscCall(fill(pc, count, INFINITY, z));
    PetscFunctionReturn(0);
}

/* The library refuses all vectors if one is not finite. That is no failure of the preconditioner,
 * and an outer one would keep it for good. So such a vector gives NaN, and the others their z. */
static PetscErrorCode apply_after_refusal(PC pc, PetscInt count, const double *r, double *z)
{
    PetscInt n;
    nestchol_status status = NESTCHOL_OK;
    PetscFunctionBegin;
    PetscCall(MatGetLocalSize(pc->pmat, &n, NULL));
    for (size_t k = 0; k < (size_t)count && status == NESTCHOL_OK; k++) {
        int finite = 1;
        for (PetscInt i = 0; i < n && finite; i++)
            finite = isfinite(r[k * n + i]);
        PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &finite, 1, MPI_INT, MPI_LAND,
                                   PetscObjectComm((PetscObject)pc)));
        if (finite)
            status = solve_or_apply(pc->data, 1, r + k * n, z + k * n);
        else
            PetscCall(fill(pc, 1, NAN, z + k * n));
    }
    PetscCall(conclude(pc, status, count, z));
    PetscFunctionReturn(0);
}

/* z = M^-1 r, or A^-1 r, for `count` vectors. */
static PetscErrorCode apply_to_arrays(PC pc, PetscInt count, const double *r, double *z)
{
    const plugin *self = pc->data;
    PetscFunctionBegin;
    if (!self->factored) {
        PetscCall(fill(pc, count, INFINITY, z));
        PetscFunctionReturn(0);
    }
    const nestchol_status status = solve_or_apply(self, count, r, z);
    PetscCall(status == NESTCHOL_BAD_INPUT ? apply_after_refusal(pc, count, r, z)
                                           : conclude(pc, status, count, z));
    PetscFunctionReturn(0);
}

static PetscErrorCode apply(PC pc, Vec r, Vec z)
{
    const double *in;
    double *out;
    PetscFunctionBegin;
    PetscCall(VecGetArrayRead(r, &in));
    PetscCall(VecGetArrayWrite(z, &out));
    PetscCall(apply_to_arrays(pc, 1, in, out));
    PetscCall(VecRestoreArrayWrite(z, &out));
    PetscCall(VecRestoreArrayRead(r, &in));
    PetscFunctionReturn(0);
}

/* Columns share a pass over the factor unless there are gaps between them. */
static PetscErrorCode apply_to_columns(PC pc, Mat r, Mat z)
{
    PetscInt n, count, in_stride, out_stride;
    const double *in;
    double *out;
    PetscFunctionBegin;
    PetscCall(MatGetLocalSize(r, &n, NULL));
    PetscCall(MatGetSize(r, NULL, &count));
    PetscCall(MatDenseGetLDA(r, &in_stride));
    PetscCall(MatDenseGetLDA(z, &out_stride));
    PetscCall(MatDenseGetArrayRead(r, &in));
    PetscCall(MatDenseGetArrayWrite(z, &out));
    PetscInt together = in_stride == n && out_stride == n ? count : 1;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &together, 1, MPIU_INT, MPI_MIN,
                               PetscObjectComm((PetscObject)pc)));
    for (size_t k = 0; k < (size_t)count; k += together)
        PetscCall(apply_to_arrays(pc, together, in + k * in_stride, out + k * out_stride));
    PetscCall(MatDenseRestoreArrayWrite(z, &out));
    PetscCall(MatDenseRestoreArrayRead(r, &in));
    PetscFunctionReturn(0);
}

/* ---- The view ---- */

static PetscErrorCode view_report(const plugin *self, PetscViewer viewer)
{
    const nestchol_report *r = nestchol_get_report(self->solver);
    PetscFunctionBegin;
    PetscCall(PetscViewerASCIIPrintf(viewer, "  method: %s (%s)\n", r->method, r->reason));
    PetscCall(PetscViewerASCIIPrintf(viewer,
                                     "  fill: %.2f, levels: %d, leaves: %d, block size: %d\n",
                                     r->fill, (int)r->levels, (int)r->leaves, (int)r->block_size));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  workers: %d, scheduler: %s, peak memory: %.1f MB\n",
                                     (int)r->workers, r->scheduler, 1e-6 * (double)r->peak_bytes));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  factorizations since the analysis: %d\n",
                                     (int)r->factorizations));
    if (self->solve)
        PetscCall(PetscViewerASCIIPrintf(viewer, "  own PCG: %d iterations, residual %.2e\n",
                                         (int)r->iterations, r->relative_residual));
    PetscFunctionReturn(0);
}

static PetscErrorCode view(PC pc, PetscViewer viewer)
{
    const plugin *self = pc->data;
    PetscBool is_text;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
    if (!is_text)
        PetscFunctionReturn(0);
    PetscCall(
        PetscViewerASCIIPrintf(viewer, "  nestchol %s, status: %s\n", nestchol_version(),
                               nestchol_status_name(nestchol_get_report(self->solver)->status)));
    for (int k = 0; k < self->option_count; k++)
        if (self->given[k])
            PetscCall(PetscViewerASCIIPrintf(viewer, "  option %s: %s\n",
                                             nestchol_option_at(k)->name, self->given[k]));
    if (self->factored)
        PetscCall(view_report(self, viewer));
    PetscFunctionReturn(0);
}

/* ---- Life ---- */

static PetscErrorCode destroy(PC pc)
{
    plugin *self = pc->data;
    PetscFunctionBegin;
    destroy_solver(self);
    for (int k = 0; k < self->option_count; k++)
        PetscCall(PetscFree(self->given[k]));
    PetscCall(PetscFree(self->given));
    PetscCall(PetscFree(pc->data));
    PetscFunctionReturn(0);
}

static PetscErrorCode create(PC pc)
{
    plugin *self;
    PetscFunctionBegin;
    PetscCall(PetscNew(&self));
    pc->data = self;
    while (nestchol_option_at(self->option_count))
        self->option_count++;
    PetscCall(PetscCalloc1(self->option_count, &self->given));
    pc->ops->setfromoptions = set_from_options;
    pc->ops->setup = set_up;
    pc->ops->apply = pc->ops->applytranspose = apply;
    pc->ops->matapply = apply_to_columns;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
    PetscCall(reset(pc));
    PetscFunctionReturn(0);
}

/* -dll_append loads the plug-in after MPI has started. Under LD_PRELOAD this comes in time. */
__attribute__((constructor)) static void ask_for_threads(void)
{
    PETSC_MPI_THREAD_REQUIRED = PetscMax(PETSC_MPI_THREAD_REQUIRED, MPI_THREAD_SERIALIZED);
}

PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_petscnestchol(void);

PetscErrorCode PetscDLLibraryRegister_petscnestchol(void)
{
    PetscFunctionBegin;
    PetscCall(PCRegister("nestchol", create));
    PetscFunctionReturn(0);
}
