/* The nested-dissection tree.
 *
 * A leaf owns the interior of a subdomain, and an inner node owns a separator, which may be empty.
 * No entry of A joins two nodes unless one is an ancestor of the other. Nodes are numbered children
 * first, and each owns a range of positions, so a node's descendants come just before it. */
#ifndef NC_TREE_TREE_H
#define NC_TREE_TREE_H

#include "base/parallel.h"
#include "sparse/csr.h"
#include "tree/frame.h"

typedef struct nc_node {
    int32_t parent, child[2]; /* -1 for none */
    int32_t depth, height;    /* steps up to the root, and down to the farthest leaf */
    int32_t first, own;       /* its positions */
    uint64_t path;            /* a hash of the turns from the root */
    const nc_link
        *link; /* of a leaf that stands for a subtree that lies elsewhere; otherwise NULL */
} nc_node;

typedef struct nc_tree {
    int32_t n, count;
    nc_node *node;     /* count; the root is last */
    int32_t *original; /* the row of A at each position */
    int32_t *position; /* and the inverse */
    int32_t interior;  /* the rows that were dissected here: all, unless there is a frame */
    nc_node outside;   /* the last positions, which are owned elsewhere */
    bool ordered;      /* each leaf is in a postorder of minimum degree already */
} nc_tree;

static inline bool nc_is_leaf(const nc_node *node)
{
    return node->child[0] < 0;
}

static inline int32_t nc_leaf_count(const nc_tree *tree)
{
    return (tree->count + 1) / 2;
}

typedef enum nc_dissection { NC_CLUSTERED, NC_TOP, NC_FULL, NC_REFINED } nc_dissection;

/* When to stop splitting: at `leaves` leaves or, if that is 0, when none holds more than
 * 1/split of the entries. A part that cannot be split stays a leaf. */
typedef struct nc_splitting {
    int32_t leaves;
    double split;
    nc_dissection dissection;
    double
        price; /* of a cut, in operations for each entry; if not 0, go on while a cut saves more */
    const int32_t *part; /* the caller's partition, or NULL; it overrides the rest */
    uint64_t seed;
    const nc_frame *frame; /* the top of the tree, if it is shared; otherwise NULL */
} nc_splitting;

#endif
