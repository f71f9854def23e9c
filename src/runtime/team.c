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

nestchol_status nc_team_create(nc_ledger *ledger, nc_arena *arena, nc_team **team)
{
    *team = NC_ZEROS(arena, nc_team, 1);
    NC_CHECK(arena);
    (*team)->parallel.run = run_loop;
    (*team)->facts.scheduler = "none";
    nc_queue_init(&(*team)->queue, ledger);
    return NESTCHOL_OK;
}

void nc_team_destroy(nc_team *team)
{
    nc_queue_destroy(&team->queue);
    if (team->attached)
        nc_runtime_detach();
}

static void choose_workers(nc_team *team, int wanted)
{
    nc_queue *queue = &team->queue;
    const nc_runtime_facts *runtime = &team->runtime;
    queue->masked = wanted > 0 && wanted < runtime->workers;
    queue->workers = queue->masked ? wanted : runtime->workers;
    memset(queue->worker_mask, 0, sizeof queue->worker_mask);
    for (int w = 0; w < queue->workers; w++) {
        const int id = queue->worker_id[w] = runtime->worker_id[w];
        queue->worker_mask[id / 32] |= 1U << id % 32;
        team->facts.numa_node[w] = runtime->numa_node[w];
    }
    team->facts.scheduler = runtime->scheduler;
    team->facts.unused_cores = runtime->unused_cores;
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
    if (!wishes.continuing)
        queue->cancelled = false;
    if (!wishes.direct && !team->attached) {
        const double start = nc_seconds();
        NC_TRY(nc_runtime_attach(wishes.workers, &team->runtime));
        team->attached = true;
        team->facts.startup_seconds = nc_seconds() - start;
    }
    if (wishes.direct) {
        queue->workers = 1;
        team->facts.numa_node[0] = -1;
        team->facts.scheduler = "none";
    } else {
        NC_TRY(nc_runtime_wake());
        choose_workers(team, wishes.workers);
    }
    queue->direct = wishes.direct;
    queue->recording = wishes.recording && phase != NC_READING;
    team->facts.workers = team->parallel.width = queue->workers;
    team->since = nc_seconds();
    set_phase(team, phase);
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
    if (!team->queue.direct)
        nc_runtime_rest();
    book_time(team);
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
