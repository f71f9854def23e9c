/* State of which a process must have just one, however many copies of the library it has loaded.
 * The Python package and the PETSc plug-in each hold a copy, and share one StarPU and one BLAS. */
#ifndef NC_BASE_SINGLETON_H
#define NC_BASE_SINGLETON_H

/* Marks a function that runs when this copy is loaded, ahead of the host's own constructors. */
#define NC_AT_LOAD __attribute__((constructor(101)))

/* The state that the first copy offered for a library, which is named by any one of its functions.
 * Call it at load, where the loader lets one thread run at a time. */
void *nc_singleton(void (*library)(void), void *offer);

#endif
