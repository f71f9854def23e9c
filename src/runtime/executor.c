#include "runtime/executor.h"

#include <sched.h>
#include <string.h>

#include "base/clock.h"
#include "codelets/codelets.h"
#include "runtime/executor_private.h"

const char *const nc_phase_names[NC_PHASES] = {"read", "analyse", "factor", "solve"};

static nestchol_status run_loop(const nc_parallel *self, const char *name, int64_t count,
                                nc_loop_body body, void *context)
{
    nc_queue *queue = &((nc_executor *)self)->queue;
    const nc_loop loop = {body, context, name, count};
    const bool direct = queue->direct;
    queue->direct |= count == 1 && !queue->recording; /* a lone turn gains nothing from a worker */
    for (int64_t k = 0; k < count; k++)
        nc_submit_loop(queue, &loop, k);
    queue->direct = direct;
    return nc_wait(queue);
}

/* Run the tasks directly from here on. `reason` is for the report's workers_set_by. */
static void use_calling_thread(nc_executor *executor, const char *reason)
{
    executor->queue.direct = true;
    executor->queue.movable = false;
    executor->queue.workers = executor->facts.workers = executor->parallel.width = 1;
    executor->facts.numa_node[0] = -1;
    executor->facts.workers_set_by = reason;
    executor->facts.scheduler = "none";
    executor->facts.unused_cores = 0;
    executor->facts.swap_limit = 0;
}

/* A call goes on if a monitor has forked. Of one that was cut off, the memory is dropped and not
 * freed, since its lists may be half changed. */
static void after_fork(void *context, bool goes_on)
{
    nc_executor *executor = context;
    if (goes_on) {
        use_calling_thread(executor, "fork");
        return;
    }
    nc_ledger *ledger = executor->queue.scratch.arena[0].ledger;
    ledger->locked = false;
    ledger->idle = NULL;
    executor->queue = (nc_queue){0};
    nc_queue_init(&executor->queue, ledger);
    executor->owner.recover(executor->owner.context, executor->phase);
}

nestchol_status nc_executor_create(nc_ledger *ledger, nc_executor_owner owner, nc_arena *arena,
                                   nc_executor **executor)
{
    *executor = NC_ZEROS(arena, nc_executor, 1);
    NC_CHECK(arena);
    (*executor)->owner = owner;
    (*executor)->call = (nc_running_call){after_fork, .context = *executor};
    (*executor)->parallel.run = run_loop;
    (*executor)->facts.scheduler = "none";
    (*executor)->facts.workers_set_by = "";
    nc_queue_init(&(*executor)->queue, ledger);
    return NESTCHOL_OK;
}

void nc_executor_destroy(nc_executor *executor)
{
    nc_queue_destroy(&executor->queue);
    if (executor->attached)
        nc_runtime_detach();
}

/* These policies of StarPU's may hand a task to a worker that its mask excludes. */
static bool ignores_masks(const char *policy)
{
    return strstr(policy, "modular-") == policy || !strcmp(policy, "pheft") ||
           !strcmp(policy, "heteroprio");
}

static void use_range(nc_executor *executor, nc_worker_count workers)
{
    nc_queue *queue = &executor->queue;
    const nc_runtime_facts *runtime = &executor->runtime;
    const nc_pool *pool = &runtime->pool;
    queue->direct = false;
    queue->workers = executor->facts.workers = executor->parallel.width = workers.count;
    queue->masked = workers.count < runtime->workers;
    queue->dealing = queue->masked && ignores_masks(runtime->scheduler);
    queue->movable = runtime->movable;
    executor->numa =
        hwloc_get_nbobjs_by_type(pool->topology, HWLOC_OBJ_NUMANODE) > 1 ? pool->topology : NULL;
    memset(queue->worker_mask, 0, sizeof queue->worker_mask);
    for (int w = 0; w < queue->workers; w++) {
        const int place = (executor->range.first + w) % runtime->workers;
        const int id = queue->worker_id[w] = runtime->worker_id[place];
        executor->home[w] = runtime->home[place];
        queue->worker_mask[id / 32] |= 1U << id % 32;
        executor->facts.numa_node[w] =
            executor->home[w] ? hwloc_bitmap_first(executor->home[w]) : -1;
    }
    executor->facts.workers_set_by = workers.set_by;
    executor->facts.scheduler = runtime->scheduler;
    executor->facts.unused_cores = pool->unused_cores;
    executor->facts.swap_limit = runtime->swap_limit;
}

/* Where the search for free workers starts. The kernel has spread the processes' calling threads,
 * so their cores differ. Several workers solve where they factored, since their pages lie there. */
static int preferred_worker(const nc_executor *executor, int count, nc_phase phase)
{
    const nc_runtime_facts *runtime = &executor->runtime;
    if (count == runtime->workers)
        return 0;
    if (count > 1 && phase == NC_SOLVING)
        return executor->range.first;
    const unsigned processor = (unsigned)sched_getcpu();
    for (int w = 0; w < runtime->workers; w++)
        if (runtime->core[w] && hwloc_bitmap_isset(runtime->core[w], processor))
            return w;
    return 0;
}

/* The calling thread is as good as one worker, and better than one that is busy. */
static nestchol_status use_pool(nc_executor *executor, nc_request request, nc_phase phase)
{
    const nc_runtime_facts *runtime = &executor->runtime;
    const nc_worker_count workers =
        nc_workers_in_pool(runtime->workers, STARPU_MAXCPUS,
                           request.workers > 0 ? (nc_worker_count){request.workers, "workers"}
                                               : runtime->pool.unasked);
    executor->unobserved = !request.recording && !request.ranks && !runtime->hosts &&
                           !runtime->movable && !nc_runtime_is_configured();
    const char *folder =
        runtime->swap_limit > 0 && !executor->queue.swap.open ? nc_swap_folder() : NULL;
    if (folder)
        NC_TRY(nc_open_swap_file(folder, &executor->queue.swap));
    NC_TRY(nc_runtime_wake());
    executor->range = (nc_worker_range){preferred_worker(executor, workers.count, phase),
                                        workers.count, runtime->workers};
    if (nc_runtime_claim(&executor->range, workers.count == 1 && executor->unobserved)) {
        use_range(executor, workers);
    } else {
        nc_runtime_rest();
        use_calling_thread(executor, workers.set_by);
    }
    return NESTCHOL_OK;
}

static void set_phase(nc_executor *executor, nc_phase phase)
{
    executor->phase = phase;
    executor->queue.phase = nc_phase_names[phase];
    if (!executor->queue.direct)
        starpu_fxt_trace_user_event_string(nc_phase_names[phase]);
}

nestchol_status nc_executor_begin(nc_executor *executor, nc_request request, nc_phase phase)
{
    nc_queue *queue = &executor->queue;
    const bool direct = request.direct || nc_runtime_is_orphan();
    if (!direct && !executor->attached) {
        const double start = nc_seconds();
        NC_TRY(nc_runtime_attach(request.workers, &executor->runtime));
        executor->attached = true;
        executor->facts.startup_seconds = nc_seconds() - start;
    }
    if (direct)
        use_calling_thread(executor, request.direct ? "size" : "fork");
    else
        NC_TRY(use_pool(executor, request, phase));
    queue->recording = request.recording && phase != NC_READING;
    executor->since = nc_seconds();
    set_phase(executor, phase);
    nc_list_call(&executor->call);
    return NESTCHOL_OK;
}

static void book_time(nc_executor *executor)
{
    const double now = nc_seconds();
    executor->facts.seconds[executor->phase] += now - executor->since;
    for (int w = 0; w < executor->queue.workers; w++) {
        executor->facts.busy[executor->phase][w] += executor->queue.worker[w].busy;
        executor->queue.worker[w].busy = 0;
    }
    executor->since = now;
}

void nc_executor_enter(nc_executor *executor, nc_phase phase)
{
    const nc_phase old = executor->phase;
    book_time(executor);
    if (phase != old)
        set_phase(executor, phase);
}

nc_phase nc_executor_phase(const nc_executor *executor)
{
    return executor->phase;
}

void nc_executor_end(nc_executor *executor)
{
    if (!executor->queue.direct) {
        nc_runtime_release(executor->range);
        nc_runtime_rest();
    }
    book_time(executor);
    nc_unlist_call(&executor->call);
}

void nc_executor_forget(nc_executor *executor, nc_phase phase)
{
    nc_log *log = &executor->queue.log;
    for (int p = (int)phase; p < NC_PHASES; p++) {
        executor->facts.seconds[p] = 0;
        memset(executor->facts.busy[p], 0, sizeof executor->facts.busy[p]);
    }
    if (phase <= NC_ANALYSING) {
        nc_arena_free(&log->arena);
        *log = (nc_log){0};
    }
}

void nc_executor_tidy(nc_executor *executor)
{
    nc_store_free(&executor->queue.scratch);
}

void nc_executor_cancel(nc_executor *executor, bool cancelled)
{
    executor->queue.cancelled = cancelled;
}

const nc_parallel *nc_executor_parallel(const nc_executor *executor)
{
    return &executor->parallel;
}

const nc_executor_facts *nc_executor_report(const nc_executor *executor)
{
    return &executor->facts;
}
