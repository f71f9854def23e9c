/* Memory of one lifetime that many workers fill: an arena for each, so that there is no lock and
 * each page is first touched on the NUMA node that uses it. */
#ifndef NC_BASE_STORE_H
#define NC_BASE_STORE_H

#include "base/arena.h"

enum { NC_MOST_WORKERS = 256 };

typedef struct nc_store {
    nc_arena *arena;
    int count;
} nc_store;

/* An empty store, in the caller's array of `count` arenas. */
static inline nc_store nc_empty_store(nc_arena *arenas, int count, nc_ledger *ledger)
{
    for (int w = 0; w < count; w++)
        arenas[w] = (nc_arena){.ledger = ledger, .worker = w};
    return (nc_store){arenas, count};
}

/* The arena of the worker whose scratch this is. */
static inline nc_arena *nc_store_arena(nc_store *store, const nc_arena *scratch)
{
    return &store->arena[scratch->worker];
}

/* Forget the contents and keep the pages. */
static inline void nc_store_rewind(nc_store *store)
{
    for (int w = 0; w < store->count; w++)
        if (store->arena[w].total > 0 || store->arena[w].failed)
            nc_arena_rewind(&store->arena[w], (nc_mark){0});
}

static inline void nc_store_free(nc_store *store)
{
    for (int w = 0; w < store->count; w++)
        if (store->arena[w].total > 0 || store->arena[w].failed)
            nc_arena_free(&store->arena[w]);
}

#endif
