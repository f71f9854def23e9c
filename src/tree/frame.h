/* The top of a tree that several processes share, as one of them sees it.
 *
 * Each has a subtree, and owns the separators that it reaches by left turns on the way up. Its
 * matrix is over the subtree's interior and then all separators above, from the bottom up. It holds
 * the entries whose deeper end it owns, and the whole diagonal. */
#ifndef NC_TREE_FRAME_H
#define NC_TREE_FRAME_H

#include <stdint.h>

/* A separator that is owned here, and whose right child is a subtree that lies elsewhere. */
typedef struct nc_link {
    int32_t separator; /* its size */
    uint8_t *touched;  /* whether that subtree touches each unknown, from this separator on */
} nc_link;

typedef struct nc_frame {
    int32_t interior;
    int link_count;
    nc_link *links;  /* from the bottom up */
    int32_t *global; /* the row of the whole matrix for each unknown */
    int base;        /* from which the caller counts those */
} nc_frame;

#endif
