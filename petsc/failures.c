#include "failures.h"

#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

enum { MESSAGE_BYTES = 1024 };

const char *nc_prefix_of(PC pc)
{
    const char *prefix = ((PetscObject)pc)->prefix;
    return prefix ? prefix : "";
}

/* The library's message, with its advice in PETSc's terms. */
static const char *explain(PC pc, nestchol_status status, char text[MESSAGE_BYTES])
{
    const char *message = nestchol_message(), *prefix = nc_prefix_of(pc);
    const char *triangle = strstr(message, "; only one triangle is stored");
    if (triangle)
        snprintf(text, MESSAGE_BYTES,
                 "%.*s; only one triangle is stored, so assemble both, or use -mat_type sbaij",
                 (int)(triangle - message), message);
    else if (status == NESTCHOL_MAX_ITERATIONS || status == NESTCHOL_ACCURACY_LIMIT)
        snprintf(text, MESSAGE_BYTES, "%s (see -%spc_nestchol_%s and -%spc_nestchol_method)",
                 message, prefix, status == NESTCHOL_MAX_ITERATIONS ? "max_iterations" : "tol",
                 prefix);
    else if (status == NESTCHOL_OUT_OF_MEMORY)
        snprintf(text, MESSAGE_BYTES, "%s (see -%spc_nestchol_memory_limit)", message, prefix);
    else
        return message;
    return text;
}

PetscErrorCode nc_require(PC pc, nestchol_status status)
{
    char text[MESSAGE_BYTES];
    PetscFunctionBegin;
    PetscCheck(status == NESTCHOL_OK, PETSC_COMM_SELF,
               status == NESTCHOL_OUT_OF_MEMORY ? PETSC_ERR_MEM : PETSC_ERR_LIB, "nestchol: %s",
               explain(pc, status, text));
    PetscFunctionReturn(0);
}

static PetscErrorCode note_failure(PC pc, nestchol_status status, PCFailedReason reason)
{
    char text[MESSAGE_BYTES];
    const char *message = explain(pc, status, text);
    PetscFunctionBegin;
    PetscCheck(!pc->erroriffailure, PETSC_COMM_SELF, PETSC_ERR_NOT_CONVERGED, "nestchol: %s",
               message);
    PetscCall(PetscInfo(pc, "nestchol: %s\n", message));
    PetscCall(PCSetFailedReason(pc, reason));
    PetscFunctionReturn(0);
}

static PetscErrorCode clear_failure(PC pc)
{
    PetscFunctionBegin;
    pc->ops->presolve = NULL;
    PetscCall(PCSetFailedReason(pc, PC_NOERROR));
    PetscFunctionReturn(0);
}

/* PETSc keeps a failed reason until the next set-up, and has by now passed it to the KSP. */
static PetscErrorCode solve_after_failure(PC pc, KSP ksp, Vec b, Vec x)
{
    (void)b;
    (void)x;
    PetscFunctionBegin;
    ksp->reason = KSP_CONVERGED_ITERATING;
    PetscCall(clear_failure(pc));
    PetscFunctionReturn(0);
}

PetscErrorCode nc_note_set_up(PC pc, nestchol_status status)
{
    PetscFunctionBegin;
    PetscCall(clear_failure(pc));
    if (status == NESTCHOL_NOT_POSITIVE_DEFINITE)
        PetscCall(note_failure(pc, status, PC_FACTOR_NUMERIC_ZEROPIVOT));
    else
        PetscCall(nc_require(pc, status));
    PetscFunctionReturn(0);
}

PetscErrorCode nc_note_application(PC pc, nestchol_status status)
{
    PetscFunctionBegin;
    PetscCall(clear_failure(pc));
    if (status == NESTCHOL_OK || status >= NESTCHOL_TOO_LARGE) {
        PetscCall(nc_require(pc, status));
    } else {
        PetscCall(note_failure(pc, status, PC_SUBPC_ERROR));
        pc->ops->presolve = solve_after_failure;
    }
    PetscFunctionReturn(0);
}
