/* The rows of A that the caller gave this rank. */
#ifndef NC_MPI_SLAB_H
#define NC_MPI_SLAB_H

#include "base/parallel.h"
#include "mpi/comm.h"
#include "sparse/csr.h"

typedef struct nc_slab {
    int32_t n, first; /* rows of the whole A, and the first one here */
    int32_t *bounds;  /* the first row of each rank, and then n */
    nc_csr rows;      /* checked, with a symmetric pattern; the columns are the whole A's */
    /* The same rows over local columns: the rows here, and then the ghosts that they touch. */
    nc_csr local;
    int32_t ghosts;
    nc_route ghost_route; /* from the ghosts to their holders */
    int32_t *wanted;      /* the row here that each incoming ghost is */
    int32_t *buffer;
} nc_slab;

typedef struct nc_entry {
    int32_t row, column;
    double value;
} nc_entry;

/* Collective. `arena` holds the slab, which may also point into the caller's arrays. */
nestchol_status nc_take_slab(nc_comm *comm, const nc_parallel *parallel, const nestchol_matrix *a,
                             nc_arena *arena, nc_slab *slab);

/* Collective, among ranks that have not failed: fill in the ghosts' part of `values`. */
void nc_fetch_ghosts(nc_comm *comm, const nc_slab *slab, int32_t *values);

/* Sort entries into rows first..first+n-1, which keep their duplicates. */
nestchol_status nc_entries_to_rows(const nc_entry *entries, int64_t count, int32_t first, int32_t n,
                                   nc_arena *arena, nestchol_matrix *rows);

#endif
