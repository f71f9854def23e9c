/* Clusters of neighbouring unknowns, and the small graph that SCOTCH cuts in place of A's. */
#ifndef NC_TREE_CLUSTER_H
#define NC_TREE_CLUSTER_H

#include "base/parallel.h"
#include "sparse/csr.h"

typedef struct nc_clusters {
    int32_t count;
    int32_t *of;     /* the cluster of each unknown */
    int32_t *member; /* all unknowns, cluster by cluster */
    nc_range *range; /* each cluster's place in `member` */
} nc_clusters;

/* Grow clusters of about `size` unknowns. Those from `interior` on count as hubs. A `wide`
 * machine is worth twice the work, where only that lets all workers take part. */
nestchol_status nc_grow_clusters(const nc_parallel *parallel, const nc_csr *a, int32_t interior,
                                 int32_t size, bool wide, nc_arena *arena, nc_clusters *clusters);

/* List the members of clusters of which `count` and `of` are known. */
nestchol_status nc_group_clusters(int32_t n, nc_arena *arena, nc_clusters *clusters);

/* Make each part of a partition a cluster. */
nestchol_status nc_adopt_clusters(int32_t n, const int32_t *part, nc_arena *arena,
                                  nc_clusters *clusters);

/* The clusters' graph. A vertex weighs as its rows' entries, and an edge as the strength of the
 * couplings that a cut would sever. */
nestchol_status nc_cluster_graph(const nc_parallel *parallel, const nc_csr *a,
                                 const nc_clusters *clusters, nc_arena *arena, nc_csr *graph,
                                 int64_t **weight);

#endif
