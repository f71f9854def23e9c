/* How one rank's part of the tree is joined to the other ranks' parts. */
#ifndef NC_RUNTIME_DISTRIBUTION_H
#define NC_RUNTIME_DISTRIBUTION_H

#include "base/reduction.h"
#include "tree/frame.h"

typedef struct nc_transport nc_transport;

typedef struct nc_distribution {
    nc_reducer *reducer;
    nc_frame frame;
    int parent_rank; /* that owns the separator above this rank's root; or -1 */
    int *link_rank;  /* that has the subtree behind each of the frame's links */
    nc_transport *transport;
} nc_distribution;

#endif
