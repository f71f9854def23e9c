/* What crosses between ranks, as bytes.
 *
 * The root of one rank's tree appears on another as a leaf with no unknowns of its own. That leaf
 * takes the root's Schur complement and forward sweep, and gives back the backward sweep. */
#ifndef NC_SOLVE_PARCEL_H
#define NC_SOLVE_PARCEL_H

#include <limits.h>

#include "solve/steps.h"

/* A parcel of size 0 says that its sender failed. */
typedef struct nc_parcel {
    nc_arena arena;
    char *bytes;
    size_t size, capacity;
} nc_parcel;

/* StarPU-MPI counts a message's bytes in an int, and a parcel travels behind its size. */
static inline nestchol_status nc_check_message_size(size_t size)
{
    if (size <= INT_MAX - sizeof size)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_TOO_LARGE,
                   "a rank would send %zu bytes at once, and a message must be under 2 GiB", size);
}

/* Make room, and lose the contents. */
nestchol_status nc_parcel_reserve(nc_parcel *parcel, size_t size);

nestchol_status nc_pack_schur(const nc_summand *summand, const nc_block *schur, nc_parcel *parcel);

/* Also makes the leaf's factor, which has no columns and passes up what the root did. */
nestchol_status nc_unpack_schur(const nc_parcel *parcel, const nc_summand *summand, nc_arena *arena,
                                nc_factor *factor, nc_block *schur);

/* What a node's vectors send to its parent or take from it. */
typedef enum nc_sweep { NC_FORWARD_SWEEP, NC_BACKWARD_SWEEP, NC_PRODUCT_SWEEP } nc_sweep;

/* The room for any of them. */
size_t nc_sweep_bytes(const nc_vectors *v);
void nc_pack_sweep(const nc_vectors *v, nc_sweep sweep, nc_parcel *parcel);
void nc_unpack_sweep(const nc_parcel *parcel, nc_sweep sweep, nc_vectors *v);

#endif
