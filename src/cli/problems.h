/* Model problems. Each is the lower triangle of an SPD matrix, and depends only on its parameters.
 */
#ifndef NC_CLI_PROBLEMS_H
#define NC_CLI_PROBLEMS_H

#include <stdint.h>

/* Its arrays are for free(). */
typedef struct nc_problem {
    int64_t n;
    int64_t *start;
    int32_t *index;
    double *value;
} nc_problem;

/* -div(k grad u) by finite volumes on a square or cube of cells, with Dirichlet walls. */
typedef struct nc_grid {
    int dimensions;
    int64_t side;
    int64_t patch;     /* k is constant on patches of this width */
    double decades;    /* and log-uniform from 1 to 10^decades */
    double anisotropy; /* a factor on k in the last direction */
    uint64_t seed;
} nc_grid;

nc_problem nc_grid_problem(const nc_grid *grid);

/* The Laplacian of a graph grown by preferential attachment, plus shift * I. */
typedef struct nc_network {
    int64_t vertices;
    int64_t edges; /* from each new vertex to older ones */
    double shift;
    uint64_t seed;
} nc_network;

nc_problem nc_network_problem(const nc_network *network);

#endif
