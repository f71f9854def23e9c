/* The ranks of one solver, and the collective steps of its analysis.
 *
 * Each function here that returns a status begins by agreeing on it, as base/reduction.h asks. */
#ifndef NC_MPI_COMM_H
#define NC_MPI_COMM_H

#include <mpi.h>

#include "base/arena.h"
#include "runtime/distribution.h"

typedef struct nc_comm {
    nc_reducer reducer; /* first, so that its calls find the rest */
    MPI_Comm communicator;
    int rank, ranks;
    nc_distribution distribution;
    int32_t separators; /* the unknowns of all separators between ranks */
    int32_t shared;     /* and of those above this rank */
    int32_t *slot;      /* where each of the latter stands among the former */
    int64_t bytes_sent;
} nc_comm;

/* Takes the communicator over. From then on `comm` must stay where it is. */
void nc_comm_init(MPI_Comm communicator, nc_comm *comm);

/* Agree on whether all allocations from `arena` have succeeded. */
static inline nestchol_status nc_comm_check(nc_comm *comm, const nc_arena *arena)
{
    const bool failed = arena->failed;
    const nestchol_status status =
        nc_agree(&comm->reducer, failed ? NESTCHOL_OUT_OF_MEMORY : NESTCHOL_OK);
    return failed && status == NESTCHOL_OK ? NESTCHOL_OUT_OF_MEMORY : status;
}

/* Each rank's `count` items, in the order of the ranks, on all of them. */
nestchol_status nc_gather_all(nc_comm *comm, const void *items, int64_t count, size_t size,
                              nc_arena *arena, void **all, int64_t *total);

/* A pattern of items from every rank to every rank. Count each item in send_count, open the route,
 * and then put each at next[its rank]++ of the outgoing array. */
typedef struct nc_route {
    int64_t *send_count, *next;
    int *count[2], *first[2]; /* outgoing and incoming */
    int64_t sent, received;
} nc_route;

nestchol_status nc_route_create(const nc_comm *comm, nc_arena *arena, nc_route *route);
nestchol_status nc_route_open(nc_comm *comm, nc_route *route);

/* Move items along the route, or `back` against it. No rank may have failed since it agreed. */
void nc_route_move(nc_comm *comm, const nc_route *route, bool back, size_t size, const void *from,
                   void *to);

#endif
