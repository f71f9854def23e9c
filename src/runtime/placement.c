#include "runtime/placement.h"

#include <limits.h>

#include "base/numbers.h"

/* The core after `core`, or the first after NULL, that has a processor in the mask. */
static hwloc_obj_t next_core(hwloc_topology_t topology, hwloc_const_cpuset_t mask, hwloc_obj_t core)
{
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    return hwloc_get_next_obj_covering_cpuset_by_depth(topology, mask, depth, core);
}

static int count_cores(hwloc_topology_t topology, hwloc_const_cpuset_t mask)
{
    int count = 0;
    for (hwloc_obj_t core = NULL; (core = next_core(topology, mask, core));)
        count++;
    return count;
}

/* The core's k-th processor in the mask, or -1. */
static int processor_of(const struct hwloc_obj *core, hwloc_const_cpuset_t mask, int k)
{
    int p = -1;
    while ((p = hwloc_bitmap_next(core->cpuset, p)) >= 0)
        if (hwloc_bitmap_isset(mask, (unsigned)p) && k-- == 0)
            break;
    return p;
}

/* Every core's first processor, then every second one, and so on; cores may differ in how many they
 * have. More workers than processors start over. */
static void list_processors(hwloc_topology_t topology, hwloc_const_cpuset_t mask, int processors,
                            nc_worker_layout *layout)
{
    const int distinct = NC_MIN(processors, layout->workers.count);
    int w = 0;
    for (int k = 0; w < distinct; k++)
        for (hwloc_obj_t core = NULL; w < distinct && (core = next_core(topology, mask, core));) {
            layout->processor[w] = processor_of(core, mask, k);
            w += layout->processor[w] >= 0;
        }
    for (; w < layout->workers.count; w++)
        layout->processor[w] = layout->processor[w - distinct];
}

static nc_worker_count count_workers(int cores, nc_worker_settings settings)
{
    if (settings.workers > 0)
        return (nc_worker_count){settings.workers, "workers"};
    if (settings.starpu_ncpu > 0)
        return (nc_worker_count){settings.starpu_ncpu, "STARPU_NCPU"};
    if (settings.omp_num_threads > 0)
        return (nc_worker_count){settings.omp_num_threads, "OMP_NUM_THREADS"};
    const int quota = settings.quota / NC_MAX(1, settings.ranks);
    const bool rationed = settings.quota > 0 && NC_MAX(1, quota) < cores;
    return (nc_worker_count){NC_MAX(1, (rationed ? quota : cores) - settings.reserved),
                             rationed ? "quota" : "affinity"};
}

/* Workers are pinned only if they fill the mask evenly. Any fixed choice among its cores would be
 * the choice of the next process too, whereas the kernel knows which cores are free. */
nc_worker_layout nc_place_workers(hwloc_topology_t topology, hwloc_const_cpuset_t mask,
                                  nc_worker_settings settings)
{
    const int cores = count_cores(topology, mask);
    const int processors = hwloc_get_nbobjs_inside_cpuset_by_type(topology, mask, HWLOC_OBJ_PU);
    const int limit = NC_MIN(settings.limit, NC_MOST_WORKERS);
    nc_worker_layout layout = {.workers = count_workers(cores, settings)};
    layout.unused_cores = NC_MAX(0, NC_MIN(layout.workers.count, cores) - limit);
    if (layout.workers.count > limit)
        layout.workers = (nc_worker_count){limit, "starpu_limit"};
    layout.pinned = layout.workers.count == cores || layout.workers.count == processors;
    list_processors(topology, mask, processors, &layout);
    return layout;
}

nc_worker_count nc_workers_in_pool(int pool, int limit, nc_worker_count wanted)
{
    if (wanted.count > 0 && wanted.count <= pool)
        return wanted;
    return (nc_worker_count){pool, wanted.count > 0 && pool == limit ? "starpu_limit" : "pool"};
}

int nc_least_used(const int *calls, int pool, int count, int start)
{
    int best = start, least = INT_MAX;
    for (int first = start; first < start + pool; first++) {
        int sum = 0;
        for (int w = first; w < first + count; w++)
            sum += calls[w % pool];
        if (sum < least) {
            least = sum;
            best = first % pool;
        }
    }
    return best;
}

void nc_share_cores(hwloc_topology_t topology, hwloc_cpuset_t mask, int place, int count)
{
    const int cores = count_cores(topology, mask), first = cores * place / count;
    const int end = NC_MAX(first + 1, cores * (place + 1) / count);
    hwloc_obj_t core = NULL;
    for (int k = 0; (core = next_core(topology, mask, core)); k++)
        if (k < first || k >= end)
            hwloc_bitmap_andnot(mask, mask, core->cpuset);
}
