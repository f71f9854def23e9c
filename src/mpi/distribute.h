/* From the caller's rows to the tree's ranks: once for the matrix, and for vectors in each solve.
 */
#ifndef NC_MPI_DISTRIBUTE_H
#define NC_MPI_DISTRIBUTE_H

#include "mpi/partition.h"

typedef struct nc_row_layout {
    int32_t first, rows; /* the caller's on this rank */
    int32_t unknowns;    /* of this rank's matrix */
    nc_route route;      /* from the caller's rows to the ranks that own them */
    int32_t *slot;       /* of each of the caller's rows in the outgoing array */
    int32_t *unknown;    /* that each incoming row is */
    double *outgoing, *incoming;
} nc_row_layout;

/* Collective. Set the frame in `comm` and the layout, both in `arena`, and give the entries of this
 * rank's matrix, as tree/frame.h has it, in `entry_arena`. */
nestchol_status nc_distribute(nc_comm *comm, const nc_slab *slab, const nc_partition *partition,
                              nc_arena *arena, nc_arena *entry_arena, nc_arena *scratch,
                              nc_row_layout *layout, nc_entry **entries, int64_t *count);

/* Collective, among ranks that have not failed. Unknowns that other ranks own come in as zeros. */
void nc_vector_in(nc_comm *comm, const nc_row_layout *layout, const double *rows, double *unknowns);
void nc_vector_out(nc_comm *comm, const nc_row_layout *layout, const double *unknowns,
                   double *rows);

#endif
