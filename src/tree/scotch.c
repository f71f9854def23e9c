#include "tree/scotch.h"

#include <stdio.h>

#include <scotch/scotch.h>

_Static_assert(sizeof(SCOTCH_Num) == sizeof(int32_t), "nestchol needs SCOTCH with 32-bit integers");

#define SEPARATE                                                                                   \
    "m{vert=100,low=h{pass=6},asc=b{width=3,bnd=f{move=200,bal=0.1},org=f{move=200,bal=0.1}}}"
#define BISECT "r{sep=m{vert=64,low=h{pass=4}f{bal=0.01,move=32},asc=f{bal=0.01,move=32}}}"
#define ONE_SEPARATOR "n{sep=/(levl<1)?" SEPARATE ";,ole=s,ose=s}"
#define DISSECT "c{rat=0.7,cpr=" NESTED ",unc=" NESTED "}"
#define NESTED "n{sep=/(vert>1000)?" SEPARATE ";,ole=f{cmin=0,cmax=100000,frat=0},ose=s}"

/* A graph bound to a private context: without one SCOTCH starts threads and shares a generator. */
typedef struct binding {
    SCOTCH_Context context;
    SCOTCH_Graph source, graph;
    SCOTCH_Strat strategy;
} binding;

/* The build with 64-bit integers has the same name, and larger structures. */
static nestchol_status check_build(void)
{
    return SCOTCH_numSizeof() == sizeof(SCOTCH_Num)
               ? NESTCHOL_OK
               : NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                         "this SCOTCH is not the build with 32-bit integers");
}

static bool bind_graph(binding *b, const nc_graph *g, uint64_t seed)
{
    SCOTCH_contextInit(&b->context);
    SCOTCH_graphInit(&b->source);
    SCOTCH_graphInit(&b->graph);
    SCOTCH_stratInit(&b->strategy);
    if (SCOTCH_contextRandomClone(&b->context))
        return false;
    SCOTCH_contextRandomSeed(&b->context, (SCOTCH_Num)(seed >> 34) + 1);
    return !SCOTCH_contextThreadSpawn(&b->context, 1, NULL) &&
           !SCOTCH_graphBuild(&b->source, 0, g->n, g->start, NULL, g->vertex_weight, NULL,
                              g->start[g->n], g->index, g->edge_weight) &&
           !SCOTCH_contextBindGraph(&b->context, &b->source, &b->graph);
}

static nestchol_status unbind(binding *b, bool done, const nc_graph *g)
{
    SCOTCH_stratExit(&b->strategy);
    SCOTCH_graphExit(&b->graph);
    SCOTCH_graphExit(&b->source);
    SCOTCH_contextExit(&b->context);
    return done ? NESTCHOL_OK
                : NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                          "SCOTCH ran out of memory on a graph of %d vertices", g->n);
}

nestchol_status nc_check_edge_count(int64_t edges)
{
    if (edges <= INT32_MAX / 2)
        return NESTCHOL_OK;
    return NC_FAIL(NESTCHOL_TOO_LARGE,
                   "a graph of %lld entries is past the limit of %d for one dissection or "
                   "ordering; use the clustered dissection with more leaves",
                   (long long)edges, INT32_MAX / 2);
}

nestchol_status nc_scotch_bisect(const nc_graph *graph, double share, uint64_t seed, int32_t *side)
{
    const SCOTCH_Num load[2] = {(SCOTCH_Num)(1000 * share), 1000 - (SCOTCH_Num)(1000 * share)};
    SCOTCH_Arch target;
    SCOTCH_archInit(&target);
    NC_TRY(check_build());
    binding b;
    const bool done = bind_graph(&b, graph, seed) && !SCOTCH_archCmpltw(&target, 2, load) &&
                      !SCOTCH_stratGraphMap(&b.strategy, BISECT) &&
                      !SCOTCH_graphMap(&b.graph, &target, &b.strategy, side);
    SCOTCH_archExit(&target);
    return unbind(&b, done, graph);
}

nestchol_status nc_scotch_separate(const nc_graph *graph, uint64_t seed, nc_arena *scratch,
                                   int32_t *side)
{
    int32_t *place = NC_NEW(scratch, int32_t, graph->n), blocks = 0;
    int32_t *range = NC_NEW(scratch, int32_t, graph->n + 1);
    NC_CHECK(scratch);
    NC_TRY(check_build());
    binding b;
    const bool done = bind_graph(&b, graph, seed) &&
                      !SCOTCH_stratGraphOrder(&b.strategy, ONE_SEPARATOR) &&
                      !SCOTCH_graphOrder(&b.graph, &b.strategy, place, NULL, &blocks, range, NULL);
    /* The blocks are the two sides and then the separator, if there is one. */
    for (int32_t v = 0; done && v < graph->n; v++)
        side[v] = place[v] < range[1] ? 0 : place[v] < range[2] ? 1 : NC_SEPARATOR;
    return unbind(&b, done, graph);
}

nestchol_status nc_scotch_order(const nc_graph *graph, int32_t own, nc_arena *scratch,
                                int32_t *order)
{
    int32_t *list = NC_NEW(scratch, int32_t, own), *inverse = NC_NEW(scratch, int32_t, graph->n);
    NC_CHECK(scratch);
    for (int32_t v = 0; v < own; v++)
        list[v] = v;
    NC_TRY(check_build());
    binding b;
    const bool done =
        bind_graph(&b, graph, 0) && !SCOTCH_stratGraphOrder(&b.strategy, DISSECT) &&
        !SCOTCH_graphOrderList(&b.graph, own, list, &b.strategy, NULL, inverse, NULL, NULL, NULL);
    for (int32_t k = 0, t = 0; done && k < graph->n; k++)
        if (inverse[k] < own)
            order[t++] = inverse[k];
    return unbind(&b, done, graph);
}
