#include <sched.h>
#include <string.h>

#include "base/clock.h"
#include "runtime/private.h"
#include "runtime/trace.h"

const char *const nc_phase_names[NC_PHASES] = {"read", "analyse", "factor", "solve"};

static nestchol_status run_loop(const nc_parallel *self, const char *name, int64_t count,
                                nc_loop_body body, void *context)
{
    nc_queue *queue = &((nc_team *)self)->queue;
    const nc_loop loop = {body, context, name, count};
    const bool direct = queue->direct;
    queue->direct |= count == 1 && !queue->recording; /* a lone pass gains nothing from a worker */
    for (int64_t k = 0; k < count; k++)
        nc_submit_pass(queue, &loop, k);
    queue->direct = direct;
    return nc_wait(queue);
}

nestchol_status nc_team_create(nc_ledger *ledger, nc_team_owner owner, nc_arena *arena,
                               nc_team **team)
{
    *team = NC_ZEROS(arena, nc_team, 1);
    NC_CHECK(arena);
    (*team)->owner = owner;
    (*team)->parallel.run = run_loop;
    (*team)->facts.scheduler = "none";
    (*team)->facts.workers_set_by = "";
    nc_queue_init(&(*team)->queue, ledger);
    return NESTCHOL_OK;
}

void nc_team_destroy(nc_team *team)
{
    nc_queue_destroy(&team->queue);
    if (team->attached)
        nc_runtime_detach();
}

/* These policies of StarPU's may hand a task to a worker that its mask excludes. */
static bool ignores_masks(const char *policy)
{
    return strstr(policy, "modular-") == policy || !strcmp(policy, "pheft") ||
           !strcmp(policy, "heteroprio");
}

static void use_part(nc_team *team, nc_worker_count workers)
{
    nc_queue *queue = &team->queue;
    const nc_runtime_facts *runtime = &team->runtime;
    const nc_pool *pool = &runtime->pool;
    queue->direct = false;
    queue->workers = team->facts.workers = team->parallel.width = workers.count;
    queue->masked = workers.count < runtime->workers;
    queue->dealing = queue->masked && ignores_masks(runtime->scheduler);
    queue->throttled = runtime->throttled;
    queue->numa =
        hwloc_get_nbobjs_by_type(pool->topology, HWLOC_OBJ_NUMANODE) > 1 ? pool->topology : NULL;
    queue->home = team->home;
    memset(queue->worker_mask, 0, sizeof queue->worker_mask);
    for (int w = 0; w < queue->workers; w++) {
        const int place = (team->part.first + w) % runtime->workers;
        const int id = queue->worker_id[w] = runtime->worker_id[place];
        team->home[w] = runtime->home[place];
        queue->worker_mask[id / 32] |= 1U << id % 32;
        team->facts.numa_node[w] = team->home[w] ? hwloc_bitmap_first(team->home[w]) : -1;
    }
    team->facts.workers_set_by = workers.set_by;
    team->facts.scheduler = runtime->scheduler;
    team->facts.unused_cores = pool->unused_cores;
}

void nc_use_calling_thread(nc_team *team, const char *reason)
{
    team->queue.direct = team->queue.untracked = true;
    team->queue.workers = team->facts.workers = team->parallel.width = 1;
    team->facts.numa_node[0] = -1;
    team->facts.workers_set_by = reason;
    team->facts.scheduler = "none";
    team->facts.unused_cores = 0;
}

/* Where the search for free workers starts. The kernel has spread the processes' calling threads,
 * so their cores differ. Several workers solve where they factored, since their pages lie there. */
static int preferred_worker(const nc_team *team, int count, nc_phase phase)
{
    const nc_runtime_facts *runtime = &team->runtime;
    if (count == runtime->workers)
        return 0;
    if (count > 1 && phase == NC_SOLVING)
        return team->part.first;
    const unsigned processor = (unsigned)sched_getcpu();
    for (int w = 0; w < runtime->workers; w++)
        if (runtime->core[w] && hwloc_bitmap_isset(runtime->core[w], processor))
            return w;
    return 0;
}

/* The calling thread is as good as one worker, and better than one that is busy. */
static nestchol_status use_pool(nc_team *team, nc_team_wishes wishes, nc_phase phase)
{
    const nc_runtime_facts *runtime = &team->runtime;
    const nc_worker_count workers = nc_workers_in_pool(
        runtime->workers, STARPU_MAXCPUS,
        wishes.workers > 0 ? (nc_worker_count){wishes.workers, "workers"} : runtime->pool.unasked);
    const bool may_do_without = workers.count == 1 && !wishes.recording && !wishes.ranks &&
                                !runtime->hosts && !nc_runtime_is_configured();
    NC_TRY(nc_runtime_wake());
    team->part =
        (nc_part){preferred_worker(team, workers.count, phase), workers.count, runtime->workers};
    if (nc_runtime_claim(&team->part, may_do_without)) {
        use_part(team, workers);
    } else {
        nc_runtime_rest();
        nc_use_calling_thread(team, workers.set_by);
    }
    team->queue.untracked = false; /* the next call may find a worker */
    return NESTCHOL_OK;
}

static void set_phase(nc_team *team, nc_phase phase)
{
    team->phase = phase;
    team->queue.phase = nc_phase_names[phase];
    if (!team->queue.direct)
        nc_mark_phase(phase);
}

nestchol_status nc_team_begin(nc_team *team, nc_team_wishes wishes, nc_phase phase)
{
    nc_queue *queue = &team->queue;
    const bool direct = wishes.direct || nc_runtime_is_orphan();
    if (!wishes.continuing)
        queue->cancelled = false;
    if (!direct && !team->attached) {
        const double start = nc_seconds();
        NC_TRY(nc_runtime_attach(wishes.workers, &team->runtime));
        team->attached = true;
        team->facts.startup_seconds = nc_seconds() - start;
    }
    if (direct)
        nc_use_calling_thread(team, wishes.direct ? "size" : "fork");
    else
        NC_TRY(use_pool(team, wishes, phase));
    queue->recording = wishes.recording && phase != NC_READING;
    team->since = nc_seconds();
    set_phase(team, phase);
    nc_list_call(team);
    return NESTCHOL_OK;
}

static void book_time(nc_team *team)
{
    const double now = nc_seconds();
    team->facts.seconds[team->phase] += now - team->since;
    for (int w = 0; w < team->queue.workers; w++) {
        team->facts.busy[team->phase][w] += team->queue.worker[w].busy;
        team->queue.worker[w].busy = 0;
    }
    team->since = now;
}

void nc_team_enter(nc_team *team, nc_phase phase)
{
    const nc_phase old = team->phase;
    book_time(team);
    if (phase != old)
        set_phase(team, phase);
}

nc_phase nc_team_phase(const nc_team *team)
{
    return team->phase;
}

void nc_team_end(nc_team *team)
{
    if (!team->queue.direct) {
        nc_runtime_release(team->part);
        nc_runtime_rest();
    }
    book_time(team);
    nc_unlist_call(team);
}

void nc_team_forget(nc_team *team, nc_phase phase)
{
    nc_log *log = &team->queue.log;
    for (int p = (int)phase; p < NC_PHASES; p++) {
        team->facts.seconds[p] = 0;
        memset(team->facts.busy[p], 0, sizeof team->facts.busy[p]);
    }
    if (phase <= NC_ANALYSING) {
        nc_arena_free(&log->arena);
        *log = (nc_log){0};
    }
}

void nc_team_tidy(nc_team *team)
{
    nc_store_free(&team->queue.scratch);
}

void nc_team_cancel(nc_team *team)
{
    team->queue.cancelled = true;
}

const nc_parallel *nc_team_parallel(const nc_team *team)
{
    return &team->parallel;
}

const nc_team_facts *nc_team_report(const nc_team *team)
{
    return &team->facts;
}
