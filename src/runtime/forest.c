#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "runtime/private.h"

void nc_forest_init(nc_forest *forest, nc_ledger *ledger)
{
    forest->ledger = forest->arena.ledger = ledger;
    nc_store_init(&forest->symbolic_store, ledger);
    nc_store_init(&forest->summand_store, ledger);
    nc_store_init(&forest->coarse_store, ledger);
    nc_store_init(&forest->factor_store, ledger);
    nc_store_init(&forest->vector_store, ledger);
}

static void close_sites(nc_sites *sites, int32_t count)
{
    for (nc_site *site = sites->site; site < sites->site + count; site++) {
        nc_unregister(&site->summand);
        nc_unregister(&site->front);
        nc_unregister(&site->factor);
        nc_unregister(&site->schur);
        nc_unregister(&site->vectors);
    }
    nc_unregister(&sites->cg_handle);
    for (int k = 0; k < sites->port_count; k++)
        nc_unregister(&sites->ports[k].handle);
    nc_empty_ports(sites);
}

void nc_forest_clear(nc_forest *forest)
{
    if (forest->sites && !nc_runtime_is_orphan())
        close_sites(forest->sites, forest->tree.count);
    nc_store_free(&forest->symbolic_store);
    nc_store_free(&forest->summand_store);
    nc_store_free(&forest->coarse_store);
    nc_store_free(&forest->factor_store);
    nc_store_free(&forest->vector_store);
    nc_arena_free(&forest->arena);
    forest->tree = (nc_tree){0};
    forest->summands = NULL;
    forest->supernodes = NULL;
    forest->factors = NULL;
    forest->coarse.modes = 0;
    forest->sites = NULL;
}

void nc_forest_abandon(nc_forest *forest, nc_phase phase)
{
    if (phase != NC_SOLVING) {
        nc_ledger *ledger = forest->ledger;
        *forest = (nc_forest){.peers = forest->peers, .transport = forest->transport};
        nc_forest_init(forest, ledger);
        return;
    }
    nc_store_init(&forest->vector_store, forest->ledger);
    for (int32_t t = 0; forest->sites && t < forest->tree.count; t++)
        forest->sites->vectors[t].width = 0;
}

/* Schedulers that ignore priorities still see the tasks in a good order. */
static void order_nodes(const nc_forest *forest, uint64_t *key, int32_t *order)
{
    for (int32_t t = 0; t < forest->tree.count; t++) {
        const nc_node *node = &forest->tree.node[t];
        const int64_t rank = node->height
                                 ? INT32_MAX + (int64_t)node->height
                                 : INT32_MAX - (node->own ? 1 + ilogb(node->own * 1.25) : 0);
        key[t] = (uint64_t)rank << 32 | (uint64_t)t;
    }
    qsort(key, (size_t)forest->tree.count, sizeof *key, nc_compare_uint64);
    for (int32_t k = 0; k < forest->tree.count; k++)
        order[k] = (int32_t)(uint32_t)key[k];
}

static void open_site(const nc_queue *queue, nc_forest *forest, int32_t t)
{
    nc_sites *sites = forest->sites;
    const nc_node *node = &forest->tree.node[t];
    nc_site *site = &sites->site[t];
    site->parent = node->parent < 0 ? NULL : &sites->site[node->parent];
    for (int c = 0; c < 2; c++)
        site->child[c] = nc_is_leaf(node) ? NULL : &sites->site[node->child[c]];
    sites->fronts[t].arena.ledger = sites->schurs[t].arena.ledger = forest->ledger;
    nc_register(queue, &forest->summands[t], sizeof(nc_summand), &site->summand);
    nc_register(queue, &sites->fronts[t], sizeof(nc_block), &site->front);
    nc_register(queue, &forest->factors[t], sizeof(nc_factor), &site->factor);
    nc_register(queue, &sites->schurs[t], sizeof(nc_block), &site->schur);
    nc_register(queue, &sites->vectors[t], sizeof(nc_vectors), &site->vectors);
    sites->step_uses[t + 1] = nc_reads(&site->vectors);
}

nestchol_status nc_open_sites(nc_team *team, nc_forest *forest)
{
    if (forest->sites)
        return NESTCHOL_OK;
    nc_arena *arena = &forest->arena;
    const int32_t count = forest->tree.count;
    arena->failed = false;
    nc_sites *sites = NC_ZEROS(arena, nc_sites, 1);
    uint64_t *key = NC_NEW(arena, uint64_t, count);
    NC_CHECK(arena);
    forest->factors = NC_ZEROS(arena, nc_factor, count);
    sites->site = NC_ZEROS(arena, nc_site, count);
    sites->fronts = NC_ZEROS(arena, nc_block, count);
    sites->schurs = NC_ZEROS(arena, nc_block, count);
    sites->vectors = NC_ZEROS(arena, nc_vectors, count);
    sites->order = NC_NEW(arena, int32_t, count);
    sites->step_uses = NC_NEW(arena, nc_use, count + 1);
    NC_CHECK(arena);
    NC_TRY(nc_open_ports(forest, sites));
    forest->sites = sites;
    order_nodes(forest, key, sites->order);
    nc_register(&team->queue, &sites->cg, sizeof sites->cg, &sites->cg_handle);
    sites->step_uses[0] = nc_changes(&sites->cg_handle);
    for (int32_t t = 0; t < count; t++)
        open_site(&team->queue, forest, t);
    return NESTCHOL_OK;
}

nc_cg *nc_forest_cg(nc_forest *forest)
{
    return &forest->sites->cg;
}
