/* A node's pieces of the vectors, and its border: the rows that it exchanges with its parent. */
#ifndef NC_OPERATOR_VECTORS_H
#define NC_OPERATOR_VECTORS_H

#include "operator/pass.h"
#include "tree/summand.h"

/* Each has a row for every unknown of the node's factor, and then NC_LANES spare ones. */
typedef struct nc_vectors {
    int64_t width, count, stride;
    double *value;
} nc_vectors;

nestchol_status nc_create_vectors(int32_t unknowns, int width, int count, nc_block *block);
nc_vectors nc_open_vectors(const nc_block *block);

static inline double *nc_vector_at(const nc_vectors *vectors, int k)
{
    return vectors->value + k * vectors->stride;
}

void nc_clear_rows(double *vector, int64_t first, int64_t end, int width);

/* So many rows of a vector stay in the cache while each right-hand side has its turn. */
enum { NC_CACHED_ROWS = 512 };

/* Fill the first n rows of y from the caller's arrays, or copy the own rows out to them. */
void nc_gather_rows(const nc_summand *summand, const nc_arrays *from, int32_t n, int width,
                    double *y);
void nc_scatter_rows(const nc_summand *summand, const double *y, int width, const nc_arrays *to);

/* A border is bare rows. Both ends of the exchange know how many, and what they are. */
nestchol_status nc_resize_border(nc_block *border, int64_t rows, int width);

static inline double *nc_border_rows(const nc_block *border, int64_t first, int width)
{
    return (double *)(void *)border->bytes + first * width;
}

/* The blocks of one node's task in a pass. One that the task does not need is NULL. */
typedef struct nc_node_blocks {
    const nc_block *summand, *factor;
    nc_block_list strips; /* of the factor */
    nc_block *vectors, *border, *child_border[2];
    const nc_block *coarse_basis;
    nc_block *coarse; /* on the way up the node's term, and on the way down the solution */
    nc_arena *scratch;
} nc_node_blocks;

#endif
