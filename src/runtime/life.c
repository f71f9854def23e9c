#include "runtime/life.h"

#include <pthread.h>
#include <starpu.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "base/singleton.h"
#include "runtime/idle.h"

/* StarPU counts pauses for the whole process, so every copy of the library goes by one state. */
typedef struct runtime_state {
    pthread_mutex_t lock;
    int users, awake;
    bool ours, orphan;
    int idle_hook;
    nc_pool pool;
    int calls[NC_MOST_WORKERS]; /* that each worker serves now */
} runtime_state;

static runtime_state own = {.lock = PTHREAD_MUTEX_INITIALIZER};
static runtime_state *runtime = &own;

static void lock(void)
{
    pthread_mutex_lock(&runtime->lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&runtime->lock);
}

static void in_child(void)
{
    runtime->orphan = starpu_is_initialized();
    unlock();
}

NC_AT_LOAD static void set_up(void)
{
    runtime = nc_singleton(starpu_shutdown, &own);
    if (runtime == &own)
        pthread_atfork(lock, unlock, in_child);
}

bool nc_runtime_is_orphan(void)
{
    return runtime->orphan;
}

/* Under the lock, since a loan rewrites the list of variables. */
bool nc_runtime_is_configured(void)
{
    lock();
    const bool set = nc_getenv("STARPU_SCHED") || nc_getenv("STARPU_NCPU") ||
                     nc_getenv("STARPU_FXT_TRACE") || nc_getenv("STARPU_USE_NUMA") ||
                     nc_getenv("STARPU_DISK_SWAP");
    unlock();
    return set;
}

const char *nc_swap_folder(void)
{
    lock();
    const char *folder = nc_getenv("STARPU_DISK_SWAP");
    unlock();
    return folder;
}

int nc_with_settings(const nc_setting *settings, int (*function)(void *), void *argument)
{
    lock();
    const int result = nc_lend_settings(settings, NULL, function, argument);
    unlock();
    return result;
}

static nestchol_status start_starpu(int workers)
{
    NC_TRY(nc_start_starpu(workers, &runtime->pool));
    runtime->idle_hook = starpu_idle_hook_register(nc_give_way, NULL);
    starpu_pause();
    return NESTCHOL_OK;
}

static nestchol_status join_hosts_starpu(void)
{
    if (starpu_init(NULL)) /* counted, so that the host's shutdown cannot overtake us */
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED, "the host's StarPU could not be joined");
    runtime->pool = (nc_pool){starpu_get_hwloc_topology(), .pinned = true};
    return NESTCHOL_OK;
}

static void leave_starpu(void)
{
    if (runtime->ours) {
        starpu_idle_hook_deregister(runtime->idle_hook);
        starpu_resume();
        hwloc_topology_destroy(runtime->pool.topology);
    }
    starpu_shutdown();
}

static nestchol_status enter_starpu(int workers)
{
    runtime->ours = !starpu_is_initialized();
    NC_TRY(runtime->ours ? start_starpu(workers) : join_hosts_starpu());
    if (starpu_cpu_worker_get_count() > 0)
        return NESTCHOL_OK;
    leave_starpu();
    return NC_FAIL(NESTCHOL_RUNTIME_FAILED, "StarPU has no CPU worker");
}

/* The core that a worker is pinned to, or NULL. Without cores, a processor stands for one. */
static const struct hwloc_obj *core_of(const nc_pool *pool, int worker_id)
{
    const struct hwloc_obj *starpus = starpu_worker_get_hwloc_obj(worker_id);
    if (!pool->pinned || !starpus)
        return NULL;
    hwloc_obj_t processor = hwloc_get_pu_obj_by_os_index(pool->topology, starpus->os_index);
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(pool->topology, HWLOC_OBJ_CORE, processor);
    return core ? core : processor;
}

static void survey_memory(nc_runtime_facts *facts)
{
    bool disk = false;
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
        disk |= starpu_node_get_kind(node) == STARPU_DISK_RAM;
    disk = disk && nc_getenv("STARPU_DISK_SWAP"); /* or else it is a host's, for its own data */
    facts->movable = disk || starpu_memory_nodes_get_numa_count() > 1;
    facts->swap_limit = disk ? NC_MAX(0, starpu_memory_get_total(STARPU_MAIN_RAM)) : 0;
}

static nestchol_status attach(int workers, nc_runtime_facts *facts)
{
    if (runtime->users == 0)
        NC_TRY(enter_starpu(workers));
    runtime->users++;
    int ids[STARPU_NMAXWORKERS];
    const int count =
        (int)starpu_worker_get_ids_by_type(STARPU_CPU_WORKER, ids, STARPU_NMAXWORKERS);
    facts->pool = runtime->pool;
    facts->workers = NC_MIN(count, NC_MOST_WORKERS);
    for (int w = 0; w < facts->workers; w++) {
        facts->worker_id[w] = ids[w];
        const struct hwloc_obj *core = core_of(&runtime->pool, ids[w]);
        facts->home[w] = core ? core->nodeset : NULL;
        facts->core[w] = core ? core->cpuset : NULL;
    }
    const struct starpu_sched_policy *policy = starpu_sched_ctx_get_sched_policy(0);
    facts->scheduler = policy && policy->policy_name ? policy->policy_name : "unnamed";
    facts->hosts = !runtime->ours;
    survey_memory(facts);
    return NESTCHOL_OK;
}

nestchol_status nc_runtime_attach(int workers, nc_runtime_facts *facts)
{
    lock();
    const nestchol_status status = attach(workers, facts);
    unlock();
    return status;
}

void nc_runtime_detach(void)
{
    lock();
    if (--runtime->users == 0 && !runtime->orphan)
        leave_starpu();
    unlock();
}

nestchol_status nc_runtime_wake(void)
{
    if (runtime->orphan)
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                       "this process was forked while StarPU ran, and has none of its threads");
    lock();
    if (runtime->awake++ == 0 && runtime->ours)
        starpu_resume();
    unlock();
    return NESTCHOL_OK;
}

void nc_runtime_rest(void)
{
    lock();
    if (--runtime->awake == 0 && runtime->ours)
        starpu_pause();
    unlock();
}

static void count_call(nc_worker_range range, int change)
{
    for (int w = range.first; w < range.first + range.count; w++)
        runtime->calls[w % range.pool] += change;
}

bool nc_runtime_claim(nc_worker_range *range, bool alone)
{
    lock();
    range->first = nc_least_used(runtime->calls, range->pool, range->count, range->first);
    const bool claimed = !alone || runtime->calls[range->first] == 0;
    if (claimed)
        count_call(*range, 1);
    unlock();
    return claimed;
}

void nc_runtime_release(nc_worker_range range)
{
    lock();
    count_call(range, -1);
    unlock();
}
