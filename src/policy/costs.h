/* What each piece of work should cost, in nanoseconds of one core, from counts alone. The figures
 * need only rank plans and tasks. Those that differ between rules are in each rule's table. */
#ifndef NC_POLICY_COSTS_H
#define NC_POLICY_COSTS_H

#include "factor/rule.h"

/* Of a whole matrix. Its entries count both triangles. */
typedef struct nc_size {
    double n, entries;
} nc_size;

/* Dense operations, and the count of them that fits in a given cost. */
double nc_flops_cost(double flops);
double nc_flops_in(double cost);

double nc_iteration_cost(const nc_rule *rule, nc_size size);
double nc_exact_cost(nc_size size, double flops);

/* One node's factorization. */
double nc_node_cost(const nc_rule *rule, const nc_node_facts *node, bool leaf);

/* One node's share of a pass that reads so many bytes of matrices, and has so many of vectors. */
double nc_pass_cost(int width, double matrix_bytes, double vector_bytes);

/* One node's share of an iteration for one right-hand side. */
double nc_node_iteration_cost(const nc_node_facts *node);

/* The operations of an exact factorization, guessed from a clustered tree's separators. An
 * `expander` has no small ones. */
double nc_estimate_flops(const nc_tree *tree, nc_size size, bool expander);

/* What an exact factorization will take. */
typedef struct nc_exact_count {
    double flops, entries; /* of the factor */
    double transient;      /* the most entries of Schur complements and stacks at one time */
    double other_bytes;    /* of summands, indices and vectors */
    double leaf_bytes;     /* the most for any one leaf */
} nc_exact_count;

/* From the facts of a tree's nodes, after their symbolic factorization. */
nc_exact_count nc_count_exact(const nc_tree *tree, const nc_node_facts *facts);

/* The most memory that the solver will hold. */
double nc_exact_bytes(nc_exact_count count, bool single);

/* One iteration with an exact factor in floats. */
double nc_refinement_cost(nc_size size, double factor_entries);

#endif
