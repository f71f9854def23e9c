#include "runtime/start.h"

#include <errno.h>
#include <hwloc/glibc-sched.h>
#include <pthread.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/address_space.h"
#include "base/cgroup.h"
#include "runtime/affinity.h"
#include "runtime/environment.h"
#include "runtime/folder.h"
#include "runtime/memory_nodes.h"

enum { THREAD_HEAP = 64 << 20, STARPU_ITSELF = 16 << 20 };

/* hwloc's scan of PCI devices leaks, and CPU workers need none. */
static const nc_setting NO_PCI = {"HWLOC_PLUGINS_BLACKLIST", "hwloc_pci"};

/* ---- The machine ---- */

static nestchol_status lack_of_memory(void)
{
    return NC_FAIL(NESTCHOL_OUT_OF_MEMORY, "out of memory for the machine's topology");
}

static int init_topology(void *topology)
{
    return hwloc_topology_init(topology);
}

/* Leave only the processors of the mask. A mask of none of them leaves all. */
static void restrict_topology(hwloc_topology_t topology, const cpu_set_t *mask)
{
    hwloc_cpuset_t set = hwloc_bitmap_alloc();
    if (set && hwloc_cpuset_from_glibc_sched_affinity(topology, set, mask, sizeof *mask) == 0)
        hwloc_topology_restrict(topology, set, 0);
    hwloc_bitmap_free(set);
}

static nestchol_status load_topology(hwloc_topology_t topology)
{
    const char *file = nc_getenv("STARPU_HWLOC_INPUT");
    if (file && hwloc_topology_set_xml(topology, file))
        return NC_FAIL(NESTCHOL_BAD_INPUT, "STARPU_HWLOC_INPUT names no topology: %s", file);
    /* That component runs on each processor in turn, and so waits for every busy one. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(topology))
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED, "hwloc found no topology: %s", strerror(errno));
    return NESTCHOL_OK;
}

/* Mask and quota concern this machine, and not one that hwloc was told to make up. */
static nc_worker_layout lay_out(nc_worker_settings settings, nc_pool *pool)
{
    if (hwloc_topology_is_thissystem(pool->topology)) {
        const nc_affinity affinity = nc_get_affinity();
        if (nc_number_from("STARPU_WORKERS_GETBIND", 1))
            restrict_topology(pool->topology, &affinity.mask);
        settings.quota = nc_cgroup_cores("");
        settings.ranks = affinity.ranks;
    }
    hwloc_const_cpuset_t mask = hwloc_topology_get_topology_cpuset(pool->topology);
    const nc_worker_layout layout = nc_place_workers(pool->topology, mask, settings);
    settings.workers = 0;
    pool->unasked = nc_place_workers(pool->topology, mask, settings).workers;
    pool->unused_cores = layout.unused_cores;
    const bool by_hand = nc_getenv("STARPU_WORKERS_CPUID") || nc_getenv("STARPU_WORKERS_COREID");
    pool->pinned = (layout.pinned || by_hand) && !nc_number_from("STARPU_WORKERS_NOBIND", 0);
    return layout;
}

static nestchol_status export_topology(hwloc_topology_t topology, const nc_folder *folder,
                                       const char *file)
{
    char *text;
    int length;
    if (hwloc_topology_export_xmlbuffer(topology, &text, &length, 0))
        return lack_of_memory();
    hwloc_free_xmlbuffer(topology, text);
    NC_TRY(nc_check_folder(folder, (size_t)length));
    return hwloc_topology_export_xml(topology, file, 0) ? nc_refuse_folder(folder, errno)
                                                        : NESTCHOL_OK;
}

/* StarPU gets the topology as a file, so that it numbers the processors as we do. Unless it is to
 * place data on them, the file shows one NUMA node: 1.4 would time a gigabyte between each two. */
static nestchol_status write_topology(hwloc_topology_t topology, const nc_folder *folder,
                                      const char *file)
{
    if (nc_uses_numa_nodes(topology))
        return export_topology(topology, folder, file);
    hwloc_topology_t copy;
    if (hwloc_topology_dup(&copy, topology))
        return lack_of_memory();
    const struct hwloc_obj *node = hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, 0);
    const nestchol_status status =
        hwloc_topology_restrict(copy, node->nodeset, HWLOC_RESTRICT_FLAG_BYNODESET)
            ? lack_of_memory()
            : export_topology(copy, folder, file);
    hwloc_topology_destroy(copy);
    return status;
}

/* ---- StarPU ---- */

static void configure(hwloc_topology_t topology, const nc_worker_layout *layout,
                      struct starpu_conf *conf)
{
    starpu_conf_init(conf);
    conf->precedence_over_environment_variables = 1;
    conf->ncpus = layout->workers.count;
    conf->reserve_ncpus = conf->ncuda = conf->nopencl = 0;
    conf->catch_signals = 0;
    conf->use_explicit_workers_bindid = 1;
    for (int w = 0; w < STARPU_NMAXWORKERS; w++) {
        const unsigned processor = (unsigned)layout->processor[w % layout->workers.count];
        conf->workers_bindid[w] = hwloc_get_pu_obj_by_os_index(topology, processor)->logical_index;
    }
}

static int init_starpu(void *conf)
{
    return starpu_init(conf);
}

/* Workers that StarPU does not pin keep the mask of the thread that starts them. */
static int init_within_mask(hwloc_topology_t topology, const nc_swap_settings *swap,
                            const nc_setting *settings, struct starpu_conf *conf)
{
    const nc_setting defaults[] = {NO_PCI,
                                   {"STARPU_SILENT", "1"},
                                   {"STARPU_FXT_TRACE", "0"},
                                   {"STARPU_LIMIT_CPU_MEM", swap->memory_megabytes},
                                   {0}};
    cpu_set_t callers;
    const bool known = sched_getaffinity(0, sizeof callers, &callers) == 0;
    if (known)
        hwloc_set_cpubind(topology, hwloc_topology_get_topology_cpuset(topology),
                          HWLOC_CPUBIND_THREAD);
    const int error = nc_lend_settings(defaults, settings, init_starpu, conf);
    if (known)
        sched_setaffinity(0, sizeof callers, &callers);
    return error;
}

static nestchol_status start_in(const nc_folder *folder, const nc_worker_layout *layout,
                                const nc_pool *pool)
{
    nc_swap_settings swap;
    NC_TRY(nc_prepare_swap(&swap));
    char file[sizeof folder->path + 16];
    snprintf(file, sizeof file, "%s/topology.xml", folder->path);
    NC_TRY(write_topology(pool->topology, folder, file));
    struct starpu_conf conf;
    configure(pool->topology, layout, &conf);
    const bool binds = pool->pinned && hwloc_topology_is_thissystem(pool->topology);
    /* Under the machine's own name, 1.4 would find the user's calibration and overwrite it. */
    const nc_setting settings[] = {
        {"STARPU_HWLOC_INPUT", file},
        {"STARPU_PERF_MODEL_DIR", folder->path},
        {"STARPU_HOSTNAME", "nestchol"},
        {"STARPU_DISK_SWAP_SIZE", swap.disk_megabytes},
        {"STARPU_DISK_SWAP_BACKEND", *swap.disk_megabytes ? "unistd" : ""},
        {binds ? NULL : "STARPU_WORKERS_NOBIND", "1"},
        {0}};
    const int error = init_within_mask(pool->topology, &swap, settings, &conf);
    return error ? NC_FAIL(NESTCHOL_RUNTIME_FAILED, "StarPU did not start: %s", strerror(-error))
                 : NESTCHOL_OK;
}

static size_t stack_size(void)
{
    pthread_attr_t defaults;
    size_t size = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

/* StarPU aborts on a list that fills its table. */
static nestchol_status check_lists(hwloc_topology_t topology)
{
    const int processors = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
    const int cores = (int)hwloc_get_nbobjs_by_depth(
        topology, hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE));
    NC_TRY(nc_check_list("STARPU_WORKERS_CPUID", processors, STARPU_NMAXWORKERS - 1));
    return nc_check_list("STARPU_WORKERS_COREID", cores, STARPU_NMAXWORKERS - 1);
}

static nestchol_status start(nc_worker_settings settings, nc_pool *pool)
{
    NC_TRY(load_topology(pool->topology));
    const nc_worker_layout layout = lay_out(settings, pool);
    NC_TRY(check_lists(pool->topology));
    NC_TRY(nc_check_address_space(layout.workers.count, stack_size() + THREAD_HEAP, STARPU_ITSELF));
    nc_folder folder;
    NC_TRY(nc_make_folder(&folder));
    const nestchol_status status = start_in(&folder, &layout, pool);
    nc_remove_folder(&folder);
    return status;
}

nestchol_status nc_start_starpu(int workers, nc_pool *pool)
{
    nc_worker_settings settings = {workers, .limit = STARPU_MAXCPUS};
    NC_TRY(nc_read_environment(&settings));
    if (nc_lend_settings((nc_setting[]){NO_PCI, {0}}, NULL, init_topology, &pool->topology))
        return lack_of_memory();
    const nestchol_status status = start(settings, pool);
    if (status != NESTCHOL_OK)
        hwloc_topology_destroy(pool->topology);
    return status;
}
