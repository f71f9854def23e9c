/* Move the pages of a node's summand and factor to its owner's NUMA node, where StarPU sees only
 * one memory node and so does not. The list of buffers is the factor's strips. */
#include "codelets/codelets.h"

enum { SUMMAND, FACTOR };

/* A smaller block shares its pages with others, and stays in the cache anyway. */
enum { LEAST_MOVED_BYTES = 1 << 15 };

typedef struct argument {
    hwloc_topology_t topology;
    hwloc_const_nodeset_t home;
} argument;

/* Moving pages is advice: where the system refuses it, the sweeps are only slower. */
static void move_pages(const argument *to, const nc_block *block)
{
    if (block->size < LEAST_MOVED_BYTES)
        return;
    hwloc_set_area_membind(to->topology, block->bytes, block->size, to->home, HWLOC_MEMBIND_BIND,
                           HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_MIGRATE);
    /* The pages stay, and whoever reuses the addresses is not bound by this. */
    hwloc_set_area_membind(to->topology, block->bytes, block->size, to->home, HWLOC_MEMBIND_DEFAULT,
                           HWLOC_MEMBIND_BYNODESET);
}

static nestchol_status run(const nc_call *call)
{
    move_pages(call->argument, call->block[SUMMAND]);
    move_pages(call->argument, call->block[FACTOR]);
    for (int k = 0; k < call->list[0].count; k++)
        move_pages(call->argument, call->list[0].block[k]);
    return NESTCHOL_OK;
}

static double cost(const nc_task *task)
{
    return nc_bytes_in(task, SUMMAND) + nc_bytes_in(task, FACTOR) + nc_bytes_in_lists(task);
}

NC_DEFINE_CODELET(codelet, "move", run, cost, [SUMMAND] = STARPU_R, [FACTOR] = STARPU_R);

void nc_submit_move(nc_queue *queue, nc_node_data *node, hwloc_topology_t topology,
                    hwloc_const_nodeset_t home)
{
    const argument to = {topology, home};
    nc_submit(queue, &(nc_task){&codelet,
                                node->placement,
                                {[SUMMAND] = &node->summand, [FACTOR] = &node->factor},
                                {node->strips},
                                NC_ARGUMENT(to)});
}
