#include "mpi/partition.h"

#include <stdio.h>

#include <scotch/ptscotch.h>

#include "base/numbers.h"
#include "sparse/import.h"
#include "tree/build.h"
#include "tree/cluster.h"

#include "tree/scotch.h"

enum { FREE = -2, CLUSTERS_A_RANK = 64, LEAST_CLUSTERS = 1024, MOST_ROUNDS = 256 };

typedef struct growth {
    const nc_slab *slab;
    int32_t *of;    /* the cluster of each row and ghost */
    int32_t *queue; /* the rows in the order that they joined */
    int32_t head, tail;
    int32_t *border; /* the free rows that touch ghosts */
    int32_t border_count;
} growth;

/* Seeds are drawn by their rows' numbers, so the cells do not depend on who holds which rows. */
static int32_t plant_seeds(growth *g, double chance, int64_t hub_length, uint64_t seed)
{
    const nc_csr a = g->slab->local;
    for (int32_t i = 0; i < a.n; i++) {
        const bool hub = a.start[i + 1] - a.start[i] > hub_length;
        g->of[i] = hub ? NC_HUB : FREE;
        if (!hub && nc_uniform(seed, (uint64_t)g->slab->first + (uint64_t)i) < chance)
            g->queue[g->tail++] = i;
        int32_t last = 0;
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++)
            last = NC_MAX(last, a.index[p]);
        if (last >= a.n)
            g->border[g->border_count++] = i;
    }
    return g->tail;
}

/* Grow every cell by one layer: from the rows that joined last, and from the ghosts. */
static void grow_layer(growth *g)
{
    const nc_csr a = g->slab->local;
    int32_t *of = g->of;
    for (const int32_t end = g->tail; g->head < end; g->head++) {
        const int32_t i = g->queue[g->head];
        if (g->head + 8 < end)
            __builtin_prefetch(&a.index[a.start[g->queue[g->head + 8]]]);
        for (int64_t p = a.start[i]; p < a.start[i + 1]; p++)
            if (a.index[p] < a.n && of[a.index[p]] == FREE)
                of[g->queue[g->tail++] = a.index[p]] = of[i];
    }
    int32_t kept = 0;
    for (int32_t k = 0; k < g->border_count; k++) {
        const int32_t i = g->border[k];
        for (int64_t p = a.start[i]; p < a.start[i + 1] && of[i] == FREE; p++)
            if (a.index[p] >= a.n && of[a.index[p]] >= 0)
                of[g->queue[g->tail++] = i] = of[a.index[p]];
        if (of[i] == FREE)
            g->border[kept++] = i;
    }
    g->border_count = kept;
}

/* Voronoi cells around random seeds. What no cell reaches falls into clusters by its number. */
static nestchol_status grow_cells(nc_comm *comm, const nc_slab *slab, uint64_t seed,
                                  nc_arena *arena, int32_t *of, int32_t *count)
{
    const int32_t rows = slab->rows.n,
                  wanted = NC_MAX(LEAST_CLUSTERS, CLUSTERS_A_RANK * comm->ranks);
    growth g = {slab, of, NC_NEW(arena, int32_t, rows), .border = NC_NEW(arena, int32_t, rows)};
    double entries = (double)slab->rows.start[rows];
    NC_CHECK(arena);
    NC_TRY(nc_reduce(&comm->reducer, NC_SUM, &entries, 1));
    const int32_t seeds =
        plant_seeds(&g, (double)wanted / slab->n, nc_hub_length(slab->n, (int64_t)entries), seed);
    int32_t through;
    MPI_Scan(&seeds, &through, 1, MPI_INT32_T, MPI_SUM, comm->communicator);
    MPI_Allreduce(&seeds, count, 1, MPI_INT32_T, MPI_SUM, comm->communicator);
    for (int32_t k = 0; k < seeds; k++)
        of[g.queue[k]] = through - seeds + k;
    for (int round = 0, growing = 1; growing && round < MOST_ROUNDS; round++) {
        nc_fetch_ghosts(comm, slab, of);
        grow_layer(&g);
        growing = g.head < g.tail;
        MPI_Allreduce(MPI_IN_PLACE, &growing, 1, MPI_INT, MPI_LOR, comm->communicator);
    }
    const int32_t spares = NC_MIN(wanted / 4, slab->n);
    for (int32_t i = 0; i < rows; i++)
        if (of[i] == FREE)
            of[i] = *count + (int32_t)(((int64_t)slab->first + i) * spares / slab->n);
    *count += spares;
    return NESTCHOL_OK;
}

static nestchol_status cut_with_ptscotch(nc_comm *comm, const nc_slab *slab, nc_arena *arena,
                                         int32_t *part)
{
    const nc_csr a = slab->rows;
    if (SCOTCH_numSizeof() != sizeof(SCOTCH_Num)) /* both builds have the same soname */
        return NC_FAIL(
            NESTCHOL_RUNTIME_FAILED,
            "the program has loaded a PT-SCOTCH with 64-bit integers, and nestchol needs "
            "one with 32-bit integers");
    NC_TRY(nc_check_edge_count(a.start[a.n]));
    int32_t *start = NC_ZEROS(arena, int32_t, a.n + 1),
            *index = NC_NEW(arena, int32_t, a.start[a.n] + 1);
    NC_TRY(nc_comm_check(comm, arena));
    for (int32_t k = 0, q = 0; k < a.n; start[++k] = q)
        for (int64_t p = a.start[k]; p < a.start[k + 1]; p++)
            q += (index[q] = a.index[p]) != slab->first + k;
    SCOTCH_Context context;
    SCOTCH_Dgraph source, graph;
    SCOTCH_Strat strategy;
    SCOTCH_contextInit(&context);
    SCOTCH_dgraphInit(&source, comm->communicator);
    SCOTCH_dgraphInit(&graph, comm->communicator);
    SCOTCH_stratInit(&strategy);
    SCOTCH_contextRandomClone(&context);
    SCOTCH_contextRandomSeed(&context, 1);
    const int ranks = comm->ranks;
    const bool failed =
        SCOTCH_contextThreadSpawn(&context, 1, NULL) ||
        SCOTCH_dgraphBuild(&source, 0, a.n, a.n, start, NULL, NULL, NULL, start[a.n], start[a.n],
                           index, NULL, NULL) ||
        SCOTCH_contextBindDgraph(&context, &source, &graph) ||
        SCOTCH_stratDgraphMapBuild(&strategy, SCOTCH_STRATSPEED, ranks, ranks, 0.02) ||
        SCOTCH_dgraphPart(&graph, ranks, &strategy, part);
    SCOTCH_stratExit(&strategy);
    SCOTCH_dgraphExit(&graph);
    SCOTCH_dgraphExit(&source);
    SCOTCH_contextExit(&context);
    return nc_agree(&comm->reducer,
                    failed ? NC_FAIL(NESTCHOL_RUNTIME_FAILED, "PT-SCOTCH failed") : NESTCHOL_OK);
}

/* The sum of all ranks' views of the clusters' graph. The weights travel on its diagonal. */
static nestchol_status gather_graph(nc_comm *comm, const nc_csr *mine, int64_t *weight,
                                    nc_arena *arena, nc_csr *graph)
{
    nc_entry *entries = NC_NEW(arena, nc_entry, mine->start[mine->n] + mine->n);
    NC_CHECK(arena);
    int64_t count = 0;
    for (int32_t c = 0; c < mine->n; c++) {
        if (weight[c] > 0)
            entries[count++] = (nc_entry){c, c, (double)weight[c]};
        for (int64_t p = mine->start[c]; p < mine->start[c + 1]; p++)
            entries[count++] = (nc_entry){c, mine->index[p], mine->value[p]};
    }
    void *all;
    nestchol_matrix unsorted;
    NC_TRY(nc_gather_all(comm, entries, count, sizeof *entries, arena, &all, &count));
    NC_TRY(nc_entries_to_rows(all, count, 0, mine->n, arena, &unsorted));
    NC_TRY(nc_import(&nc_serial, &unsorted, arena, graph));
    for (int32_t c = 0; c < mine->n; c++)
        weight[c] = 1 + (int64_t)nc_csr_at(graph, c, c);
    return NESTCHOL_OK;
}

nestchol_status nc_partition_ranks(nc_comm *comm, const nc_parallel *parallel, const nc_slab *slab,
                                   bool clustered, uint64_t seed, nc_arena *arena,
                                   nc_partition *partition)
{
    const int ranks = comm->ranks;
    const int64_t columns = (int64_t)slab->rows.n + slab->ghosts;
    int32_t *of = NC_ZEROS(arena, int32_t, columns), count = 1;
    partition->owner = NC_NEW(arena, int32_t, columns);
    NC_TRY(nc_comm_check(comm, arena));
    if (ranks > 1 && slab->n > ranks && !clustered) {
        NC_TRY(cut_with_ptscotch(comm, slab, arena, of));
        count = ranks;
    } else if (ranks > 1 && slab->n > 0) {
        NC_TRY(grow_cells(comm, slab, seed, arena, of, &count));
    }
    nc_fetch_ghosts(comm, slab, of);

    nc_clusters clusters = {count, .of = of};
    nc_csr mine, graph;
    int64_t *weight;
    NC_TRY(nc_group_clusters(slab->rows.n, arena, &clusters));
    NC_TRY(nc_cluster_graph(parallel, &slab->local, &clusters, arena, &mine, &weight));
    NC_TRY(gather_graph(comm, &mine, weight, arena, &graph));
    nc_tree *top = &partition->top;
    partition->rank = NC_NEW(arena, int, 2 * (int64_t)ranks);
    NC_TRY(nc_dissect_clusters(parallel, &slab->local, (int32_t)columns, of, &graph, weight,
                               &(nc_splitting){ranks, .seed = seed}, arena, arena, top,
                               partition->owner));
    for (int32_t t = 0, next = 0; t < top->count; t++)
        partition->rank[t] =
            nc_is_leaf(&top->node[t]) ? next++ : partition->rank[top->node[t].child[0]];
    NC_TRY(nc_agree(&comm->reducer, NESTCHOL_OK));
    nc_fetch_ghosts(comm, slab, partition->owner);
    return NESTCHOL_OK;
}
