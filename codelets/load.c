/* Prepare a node for a solve, on the worker that will run its tasks.
 *
 * Its vectors and its sparse factor are first touched by that worker, and so lie on its NUMA node
 * already. Its summand was built by any worker, and so were the strips of a dense front: their
 * pages are moved here. */
#include <hwloc.h>

#include "codelets/codelets.h"

/* A smaller array shares its pages with others, and stays in the cache anyway. */
enum { LEAST_MOVED_BYTES = 1 << 15 };

/* Moving pages is advice: where the system refuses it, the sweeps are only slower. */
static void move_pages(const nc_call *call, const void *array, size_t bytes)
{
    if (bytes < LEAST_MOVED_BYTES)
        return;
    hwloc_topology_t topology = call->queue->numa;
    hwloc_const_nodeset_t home = call->queue->home[call->worker];
    hwloc_set_area_membind(topology, array, bytes, home, HWLOC_MEMBIND_BIND,
                           HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_MIGRATE);
    /* The pages stay, and whoever reuses the addresses is not bound by this. */
    hwloc_set_area_membind(topology, array, bytes, home, HWLOC_MEMBIND_DEFAULT,
                           HWLOC_MEMBIND_BYNODESET);
}

static void move_slices(const nc_call *call, const nc_slices *matrix)
{
    const size_t lines = (size_t)matrix->count * NC_LANES;
    const size_t entries = (size_t)matrix->total_steps * NC_LANES;
    move_pages(call, matrix->value, entries * matrix->precision);
    move_pages(call, matrix->index,
               (lines + entries) * (matrix->wide_index ? sizeof(int32_t) : sizeof(uint16_t)));
    move_pages(call, matrix->diagonal, lines * sizeof(double));
    move_pages(call, matrix->gain, matrix->gain ? lines * sizeof(float) : 0);
}

static nestchol_status load(const nc_call *call)
{
    nc_store *store = (nc_store *)call->argument;
    return nc_load_step(call->data[0], nc_store_arena(store, call->scratch), call->data[1]);
}

static nestchol_status move_and_load(const nc_call *call)
{
    const nc_summand *summand = call->data[2];
    const nc_factor *factor = call->data[3];
    move_slices(call, &summand->matrix);
    move_pages(call, summand->inverse_diagonal, (size_t)summand->own * sizeof(double));
    move_slices(call, &factor->columns); /* in case the leaf has changed hands */
    for (const nc_panel *p = factor->panels; p < factor->panels + factor->panel_count; p++)
        move_pages(call, p->value, (size_t)p->rows * (size_t)p->columns * sizeof *p->value);
    return load(call);
}

static nc_codelet in_place = NC_CODELET("load", load), moving = NC_CODELET("move", move_and_load);

/* Pages move once for each factor, when its vectors are allocated, and only to a pinned owner. */
static bool is_to_move(const nc_queue *queue, const nc_site *site)
{
    const nc_vectors *vectors = site->vectors.data;
    return !queue->direct && queue->numa && site->placement.worker != NC_ANY_WORKER &&
           queue->home[site->placement.worker] && vectors->width == 0;
}

/* It claims the summand and the factor even where nothing moves: StarPU built with FxT remembers
 * every reader of a handle until the next writer, and would grow with each solve. */
void nc_submit_load(nc_queue *queue, const nc_handle *cg, const nc_site *site, nc_store *store)
{
    const nc_use uses[] = {nc_reads(cg), nc_changes(&site->vectors), nc_changes(&site->summand),
                           nc_changes(&site->factor)};
    const double cost = nc_pass_cost(cg, 0, nc_summand_at(site)->own);
    nc_submit(queue, &(nc_task){is_to_move(queue, site) ? &moving : &in_place, site->placement,
                                cost, uses, 4, .argument = store});
}
