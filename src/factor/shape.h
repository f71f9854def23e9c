/* The blocks that a node's factorization takes and makes, beside its summand and its factor. */
#ifndef NC_FACTOR_SHAPE_H
#define NC_FACTOR_SHAPE_H

#include "factor/rule.h"

typedef struct nc_node_shape {
    bool symbolic;     /* it has a symbolic factorization */
    bool sparse_front; /* its front is assembled in one block */
    bool dense_front;  /* or else in strips: those of the factor, and then the Schur blocks */
    int strips, schur_blocks;
} nc_node_shape;

nc_node_shape nc_shape_of(const nc_rule *rule, const nc_node_facts *node, bool leaf);

/* The most of each that any rule needs, also for a leaf that stands for a subtree. */
nc_node_shape nc_largest_shape(const nc_node_facts *node, bool leaf);

#endif
