#include "runtime/life.h"

#include <cblas.h>
#include <ftw.h>
#include <hwloc.h>
#include <pthread.h>
#include <sched.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "base/clock.h"
#include "base/numbers.h"

enum { THREAD_HEAP = 64 << 20, STARPU_ITSELF = 16 << 20, BLAS_BUFFER = 136 << 20 };

static struct {
    pthread_mutex_t lock;
    int users, awake;
    bool ours, orphan, watching_forks;
    int unused_cores, idle_hook;
    int blas_users, blas_threads;
} runtime = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void before_fork(void)
{
    pthread_mutex_lock(&runtime.lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&runtime.lock);
}

static void in_child(void)
{
    runtime.orphan |= runtime.users > 0;
    after_fork();
}

bool nc_runtime_is_orphan(void)
{
    return runtime.orphan;
}

static nestchol_status refuse_orphan(void)
{
    return NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                   "StarPU was running when this process was forked, and its workers were left "
                   "behind; fork before the first solver, or after the last is destroyed");
}

/* StarPU aborts on a count that it cannot read. */
static nestchol_status check_environment(void)
{
    static const char *const counts[] = {"STARPU_NCPU", "STARPU_NCPUS", "STARPU_RESERVE_NCPU"};
    for (size_t k = 0; k < sizeof counts / sizeof *counts; k++) {
        const char *text = getenv(counts[k]);
        if (text && (text[strspn(text, "0123456789")] || strlen(text) > 6))
            return NC_FAIL(NESTCHOL_BAD_INPUT, "%s is \"%.40s\", which is not a count", counts[k],
                           text);
    }
    return NESTCHOL_OK;
}

/* Under the lock, since starting StarPU changes the environment for a moment. */
bool nc_runtime_is_configured(void)
{
    pthread_mutex_lock(&runtime.lock);
    const bool set = getenv("STARPU_SCHED") || getenv("STARPU_NCPU") || getenv("STARPU_FXT_TRACE");
    pthread_mutex_unlock(&runtime.lock);
    return set;
}

/* Under a limit on address space, StarPU aborts and OpenBLAS hangs where they cannot allocate. */
static nestchol_status check_address_space(int workers, size_t each, size_t more)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY)
        return NESTCHOL_OK;
    const size_t bytes = (size_t)workers * each + more;
    void *room = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return NC_FAIL(NESTCHOL_OUT_OF_MEMORY,
                       "out of memory: %d workers need %zu bytes of address space", workers, bytes);
    munmap(room, bytes);
    return NESTCHOL_OK;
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

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static int call_with_settings(const nc_setting *settings, int (*function)(void *), void *argument)
{
    unsigned lent = 0;
    for (unsigned k = 0; settings[k].name; k++)
        if (!getenv(settings[k].name) && setenv(settings[k].name, settings[k].value, 0) == 0)
            lent |= 1U << k;
    const int result = function(argument);
    for (unsigned k = 0; settings[k].name; k++)
        if (lent & 1U << k)
            unsetenv(settings[k].name);
    return result;
}

int nc_with_settings(const nc_setting *settings, int (*function)(void *), void *argument)
{
    pthread_mutex_lock(&runtime.lock);
    const int result = call_with_settings(settings, function, argument);
    pthread_mutex_unlock(&runtime.lock);
    return result;
}

static int init_starpu(void *conf)
{
    return starpu_init(conf);
}

/* An idle worker polls for tasks, and calls this after each miss. Where it shares a core with the
 * calling thread or with another process, polling would hold up the very work that it waits for. So
 * after a while it offers the core to others, which costs next to nothing if there are none. */
static unsigned give_way(void *unused)
{
    static const double PATIENCE = 50e-6, LONGEST_POLL = 20e-6; /* seconds */
    static _Thread_local double idle_since, last_miss;
    (void)unused;
    const double now = nc_seconds();
    if (now - last_miss > LONGEST_POLL)
        idle_since = now; /* it has run a task */
    last_miss = now;
    if (now - idle_since > PATIENCE) {
        sched_yield();
        last_miss = nc_seconds();
    }
    return true; /* the worker may block */
}

static nestchol_status start_starpu(int workers)
{
    NC_TRY(check_environment());
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.ncuda = conf.nopencl = 0;
    conf.catch_signals = 0;
    const int wanted = workers > 0 ? workers : conf.ncpus; /* negative for every core */
    if (workers > 0) {
        conf.ncpus = NC_MIN(workers, STARPU_MAXCPUS);
        conf.precedence_over_environment_variables = 1;
    }
    NC_TRY(check_address_space(NC_MIN(wanted < 0 ? get_nprocs() : wanted, STARPU_MAXCPUS),
                               stack_size() + THREAD_HEAP, STARPU_ITSELF));
    char folder[4096];
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/nestchol-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(folder))
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                       "StarPU needs a writable folder, and %s cannot be made; set TMPDIR", folder);
    /* StarPU aborts without a writable folder, although our cost models keep no files. The scan of
     * PCI devices leaks, and CPU workers need none. */
    const nc_setting settings[] = {{"STARPU_SILENT", "1"},
                                   {"STARPU_WORKERS_GETBIND", "1"},
                                   {"STARPU_FXT_TRACE", "0"},
                                   {"HWLOC_PLUGINS_BLACKLIST", "hwloc_pci"},
                                   {"STARPU_PERF_MODEL_DIR", folder},
                                   {0}};
    const int error = call_with_settings(settings, init_starpu, &conf);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    if (error)
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED, "StarPU did not start: %s", strerror(-error));
    const int cores = hwloc_get_nbobjs_by_type(starpu_get_hwloc_topology(), HWLOC_OBJ_CORE);
    runtime.unused_cores = NC_MAX(0, (wanted < 0 ? cores : NC_MIN(wanted, cores)) - STARPU_MAXCPUS);
    runtime.idle_hook = starpu_idle_hook_register(give_way, NULL);
    starpu_pause();
    return NESTCHOL_OK;
}

static void leave_starpu(void)
{
    if (runtime.ours) {
        starpu_idle_hook_deregister(runtime.idle_hook);
        starpu_resume();
    }
    starpu_shutdown();
}

static nestchol_status join_starpu(int workers)
{
    if (!runtime.watching_forks && pthread_atfork(before_fork, after_fork, in_child))
        return NC_FAIL(NESTCHOL_OUT_OF_MEMORY, "out of memory for a fork handler");
    runtime.watching_forks = true;
    runtime.ours = !starpu_is_initialized();
    runtime.unused_cores = 0;
    if (runtime.ours)
        NC_TRY(start_starpu(workers));
    else if (starpu_init(NULL)) /* counted, so that the host's shutdown cannot overtake us */
        return NC_FAIL(NESTCHOL_RUNTIME_FAILED, "the host's StarPU could not be joined");
    if (starpu_cpu_worker_get_count() > 0)
        return NESTCHOL_OK;
    leave_starpu();
    return NC_FAIL(NESTCHOL_RUNTIME_FAILED, "StarPU has no CPU worker");
}

static int numa_node_of(int worker_id)
{
    const struct hwloc_obj *core = starpu_worker_get_hwloc_obj(worker_id);
    return core ? hwloc_bitmap_first(core->nodeset) : -1;
}

static nestchol_status attach(int workers, nc_runtime_facts *facts)
{
    if (runtime.orphan)
        return refuse_orphan();
    if (runtime.users == 0)
        NC_TRY(join_starpu(workers));
    runtime.users++;
    int ids[STARPU_NMAXWORKERS];
    const int count =
        (int)starpu_worker_get_ids_by_type(STARPU_CPU_WORKER, ids, STARPU_NMAXWORKERS);
    facts->workers = NC_MIN(count, NC_MOST_WORKERS);
    for (int w = 0; w < facts->workers; w++) {
        facts->worker_id[w] = ids[w];
        facts->numa_node[w] = numa_node_of(ids[w]);
    }
    facts->unused_cores = runtime.unused_cores;
    const struct starpu_sched_policy *policy = starpu_sched_ctx_get_sched_policy(0);
    facts->scheduler = policy && policy->policy_name ? policy->policy_name : "unnamed";
    return NESTCHOL_OK;
}

nestchol_status nc_runtime_attach(int workers, nc_runtime_facts *facts)
{
    pthread_mutex_lock(&runtime.lock);
    const nestchol_status status = attach(workers, facts);
    pthread_mutex_unlock(&runtime.lock);
    return status;
}

void nc_runtime_detach(void)
{
    pthread_mutex_lock(&runtime.lock);
    if (--runtime.users == 0 && !runtime.orphan)
        leave_starpu();
    pthread_mutex_unlock(&runtime.lock);
}

nestchol_status nc_runtime_wake(void)
{
    if (runtime.orphan)
        return refuse_orphan();
    pthread_mutex_lock(&runtime.lock);
    if (runtime.awake++ == 0 && runtime.ours)
        starpu_resume();
    pthread_mutex_unlock(&runtime.lock);
    return NESTCHOL_OK;
}

void nc_runtime_rest(void)
{
    pthread_mutex_lock(&runtime.lock);
    if (--runtime.awake == 0 && runtime.ours)
        starpu_pause();
    pthread_mutex_unlock(&runtime.lock);
}

/* The buffers are asked for twice over, since the solver may take half of the space that is left.
 */
nestchol_status nc_blas_hold(int workers)
{
    NC_TRY(check_address_space(workers, 2 * (size_t)BLAS_BUFFER, 0));
    pthread_mutex_lock(&runtime.lock);
    if (runtime.blas_users++ == 0) {
        runtime.blas_threads = openblas_get_num_threads();
        openblas_set_num_threads(1);
    }
    pthread_mutex_unlock(&runtime.lock);
    return NESTCHOL_OK;
}

void nc_blas_release(void)
{
    pthread_mutex_lock(&runtime.lock);
    if (--runtime.blas_users == 0)
        openblas_set_num_threads(runtime.blas_threads);
    pthread_mutex_unlock(&runtime.lock);
}
