/* The library's statuses as PETSc's errors and failed reasons. */
#ifndef NC_PETSC_FAILURES_H
#define NC_PETSC_FAILURES_H

#include <nestchol.h>
#include <petscpc.h>

/* What stands before "pc_" in this preconditioner's options. */
PETSC_INTERN const char *nc_prefix_of(PC pc);

/* Any failure is an error. */
PETSC_INTERN PetscErrorCode nc_require(PC pc, nestchol_status status);

/* A numerical failure is no error in PETSc unless the user says so: a time stepper may try again
 * with a shorter step. That of a set-up lasts until the next, and that of an application until the
 * next solve. */
PETSC_INTERN PetscErrorCode nc_note_set_up(PC pc, nestchol_status status);
PETSC_INTERN PetscErrorCode nc_note_application(PC pc, nestchol_status status);

#endif
