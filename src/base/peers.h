/* A solver's view of the other ranks, when several share one system. With a single process there
 * are no peers, and the pointer is NULL.
 *
 * Each rank has a subtree, and owns the separators that it reaches by left turns on the way up.
 * Its matrix is over the subtree's interior and then all separators above, from the bottom up. It
 * holds the entries whose deeper end it owns, and the whole diagonal. */
#ifndef NC_BASE_PEERS_H
#define NC_BASE_PEERS_H

#include <stdbool.h>

#include "base/status.h"

/* A separator that this rank owns, and the rank whose subtree is its right child. */
typedef struct nc_link {
    int rank;
    int32_t separator; /* its size */
    uint8_t *touched;  /* whether that subtree touches each unknown, from this separator on */
} nc_link;

typedef struct nc_frame {
    int32_t interior;
    int link_count;
    nc_link *links;  /* from the bottom up */
    int parent_rank; /* that owns the next separator, or -1 */
    int32_t *global; /* the row of the whole matrix for each unknown */
    int base;        /* from which the caller counts those */
} nc_frame;

typedef enum nc_reduction { NC_SUM, NC_MOST } nc_reduction;

/* Each of these calls is collective, and begins by agreeing on the status. So a rank that fails
 * between two of them just returns, and agrees once on its way out. */
typedef struct nc_peers nc_peers;
struct nc_peers {
    int rank, count;
    nc_frame frame;
    bool settled; /* the last agreement was on a failure */
    nestchol_status (*agree)(nc_peers *peers, nestchol_status status);
    nestchol_status (*reduce)(nc_peers *peers, nc_reduction how, double *values, int count);
    /* Sum over the ranks: `each` values for each unknown past the interior. */
    nestchol_status (*share)(nc_peers *peers, double *values, int each);
};

/* The gravest status of all ranks, with its message. */
static inline nestchol_status nc_agree(nc_peers *peers, nestchol_status status)
{
    return peers ? peers->agree(peers, status) : status;
}

/* The same on the way out of a call, where a failure may have been agreed on already. */
static inline nestchol_status nc_conclude(nc_peers *peers, nestchol_status status)
{
    return peers && peers->settled && status != NESTCHOL_OK ? status : nc_agree(peers, status);
}

static inline nestchol_status nc_reduce(nc_peers *peers, nc_reduction how, double *values,
                                        int count)
{
    return peers ? peers->reduce(peers, how, values, count) : NESTCHOL_OK;
}

#endif
