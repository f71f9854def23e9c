#include "task/codelet.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

/* What a task needs at run time. StarPU owns it as the task's argument, and frees it. */
typedef struct ticket {
    nc_queue *queue;
    nc_task task;
    int64_t order, batch;
    int32_t iteration;
    struct starpu_task *starpu;
    _Alignas(max_align_t) char argument[NC_MOST_ARGUMENT_BYTES];
} ticket;

/* ---- A task's buffers: the named ones, some of which may be missing, and then the lists ---- */

static int slot_count(const nc_task *task)
{
    return NC_MOST_BUFFERS + task->list[0].count + task->list[1].count;
}

static nc_data *data_at(const nc_task *task, int slot)
{
    const int first = slot - NC_MOST_BUFFERS, second = first - task->list[0].count;
    return first < 0    ? task->data[slot]
           : second < 0 ? &task->list[0].data[first]
                        : &task->list[1].data[second];
}

static enum starpu_data_access_mode mode_at(const nc_task *task, int slot)
{
    return slot < NC_MOST_BUFFERS ? task->codelet->mode[slot] : STARPU_R;
}

static int buffer_count(const nc_task *task)
{
    int count = 0;
    for (int k = 0; k < slot_count(task); k++)
        count += data_at(task, k) != NULL;
    return count;
}

double nc_bytes_in(const nc_task *task, int buffer)
{
    return task->data[buffer] ? (double)task->data[buffer]->size : 0;
}

double nc_bytes_in_lists(const nc_task *task)
{
    double bytes = 0;
    for (int k = NC_MOST_BUFFERS; k < slot_count(task); k++)
        bytes += (double)data_at(task, k)->size;
    return bytes;
}

double nc_expected_microseconds(struct starpu_task *task, unsigned implementation)
{
    (void)implementation;
    const ticket *t = task->cl_arg;
    return 1 + t->task.codelet->cost(&t->task) / 1000;
}

/* ---- Running ---- */

/* Find the blocks in StarPU's buffers or, in a direct queue, where they lie. */
static nestchol_status unpack(const nc_task *task, void *buffers[], nc_call *call)
{
    const int listed = slot_count(task) - NC_MOST_BUFFERS;
    nc_block **list = listed ? NC_NEW(call->scratch, nc_block *, listed) : NULL;
    nestchol_status status = listed && !list ? NESTCHOL_OUT_OF_MEMORY : NESTCHOL_OK;
    for (int k = 0; k < NC_MOST_BUFFERS + (list ? listed : 0); k++) {
        nc_data *data = data_at(task, k);
        if (!data)
            continue;
        if (!buffers && data->movable)
            return nc_refuse_forked_child();
        nc_block *block = buffers ? nc_block_in(*buffers++) : &data->block;
        *(k < NC_MOST_BUFFERS ? &call->block[k] : &list[k - NC_MOST_BUFFERS]) = block;
        if (mode_at(task, k) & STARPU_W)
            block->own.worker = call->scratch->worker;
        if (status == NESTCHOL_OK && mode_at(task, k) & STARPU_R)
            status = nc_check_value(data, block);
    }
    for (int k = 0; list && k < NC_MOST_LISTS; list += task->list[k++].count)
        call->list[k] = (nc_block_list){list, task->list[k].count};
    return status;
}

static nestchol_status call_body(const ticket *t, const nc_call *call)
{
    nc_queue *queue = t->queue;
    atomic_bool *in_leaf = &queue->worker[call->scratch->worker].in_leaf;
    atomic_store_explicit(in_leaf, t->task.placement.leaf, memory_order_relaxed);
    /* A Krylov method sees a cancellation by itself, and ends with its best x. */
    nc_obey_cancellation(t->iteration < 0 ? &queue->cancelled : NULL);
    nestchol_status status = nc_check_cancellation();
    if (queue->movable && !nc_ledger_charge(call->scratch->ledger, 0)) /* a fetch cannot refuse */
        status = NESTCHOL_OUT_OF_MEMORY;
    if (status == NESTCHOL_OK)
        status = t->task.codelet->body(call);
    nc_obey_cancellation(NULL);
    atomic_store_explicit(in_leaf, false, memory_order_relaxed);
    return status;
}

static void publish_results(const nc_task *task, const nc_call *call, bool valid)
{
    for (int k = 0; k < NC_MOST_BUFFERS; k++)
        if (call->block[k] && mode_at(task, k) & STARPU_W) {
            if (!valid)
                nc_block_free(call->block[k]);
            atomic_store_explicit(&task->data[k]->size, call->block[k]->size, memory_order_relaxed);
        }
}

static void record(const ticket *t, int worker, double start, double end, double cost)
{
    nc_queue *queue = t->queue;
    const nc_task *task = &t->task;
    const nc_event event = {.name = task->name ? task->name : task->codelet->starpu.name,
                            .phase = queue->phase,
                            .node = task->placement.node,
                            .worker = worker,
                            .planned = task->placement.worker,
                            .iteration = t->iteration,
                            .order = t->order,
                            .batch = t->batch,
                            .start = start,
                            .end = end,
                            .cost = cost,
                            .access_count = buffer_count(task)};
    pthread_mutex_lock(&queue->lock);
    nc_access *access = nc_log_event(&queue->log, event);
    for (int k = 0; access && k < slot_count(task); k++)
        if (data_at(task, k))
            *access++ = (nc_access){data_at(task, k), mode_at(task, k) & STARPU_W};
    pthread_mutex_unlock(&queue->lock);
    if (!access)
        nc_note_failure(queue, NC_AFTER_ALL, NESTCHOL_OUT_OF_MEMORY);
}

/* `buffers` are StarPU's, or NULL in a direct queue. */
static void execute(const ticket *t, void *buffers[], int worker)
{
    nc_queue *queue = t->queue;
    const double cost = queue->recording ? t->task.codelet->cost(&t->task) : 0;
    const double start = nc_seconds();
    const bool skipped = t->order > atomic_load(&queue->failed_order);
    nc_call call = {.argument = t->task.argument, .scratch = &queue->scratch.arena[worker]};
    nestchol_status status = unpack(&t->task, buffers, &call);
    if (status == NESTCHOL_OK && !skipped)
        status = call_body(t, &call);
    publish_results(&t->task, &call, status == NESTCHOL_OK && !skipped);
    nc_arena_rewind(call.scratch, (nc_mark){0});
    const double end = nc_seconds();
    queue->worker[worker].busy += end - start;
    if (status != NESTCHOL_OK)
        nc_note_failure(queue, t->order, status);
    else if (queue->recording && !skipped)
        record(t, worker, start, end, cost);
}

/* The calling thread among the queue's workers, or NC_ANY_WORKER. */
static int this_worker(const nc_queue *queue)
{
    const int id = starpu_worker_get_id();
    for (int w = 0; w < queue->workers; w++)
        if (queue->worker_id[w] == id)
            return w;
    return NC_ANY_WORKER;
}

static void want_data(const nc_task *task, int change)
{
    for (int k = 0; k < slot_count(task); k++)
        if (data_at(task, k))
            data_at(task, k)->wanted += change;
}

void nc_run_task(void *buffers[], void *argument)
{
    const ticket *t = argument;
    const int worker = this_worker(t->queue);
    if (t->queue->movable)
        want_data(&t->task, -1);
    if (worker != NC_ANY_WORKER) {
        execute(t, buffers, worker);
        return;
    }
    nc_note_failure(t->queue, t->order,
                    NC_FAIL(NESTCHOL_RUNTIME_FAILED,
                            "StarPU's policy ignores a task's mask of workers, "
                            "so `workers` must not be fewer than StarPU's"));
}

/* ---- Submitting ---- */

/* Runs on the worker that ended the task's last dependency, before the task is queued. */
static void on_release(void *argument)
{
    const ticket *t = argument;
    const int me = this_worker(t->queue);
    if (me != NC_ANY_WORKER && atomic_load(&t->queue->worker[t->task.placement.worker].in_leaf))
        t->starpu->workerid = (unsigned)t->queue->worker_id[me];
}

/* Runs on the worker that has taken the task, before it fetches the buffers. */
static void on_pop(void *argument)
{
    want_data(&((const ticket *)argument)->task, 1);
}

static void on_end(void *queue)
{
    nc_count_down(queue);
}

static void place(struct starpu_task *task, const ticket *t)
{
    nc_queue *queue = t->queue;
    const nc_placement *placement = &t->task.placement;
    const int least = starpu_sched_get_min_priority(), most = starpu_sched_get_max_priority();
    const double low = fmax(least, -1000), high = fmin(most, 1000);
    task->priority = (int)ceil(low + placement->urgency * (high - low));
    if (placement->worker != NC_ANY_WORKER) {
        task->execute_on_a_specific_worker = 1;
        task->workerid = (unsigned)queue->worker_id[placement->worker];
        task->prologue_callback_func = placement->flexible ? on_release : NULL;
        task->prologue_callback_arg = task->cl_arg;
    } else if (queue->dealing) {
        task->execute_on_a_specific_worker = 1;
        task->workerid = (unsigned)queue->worker_id[t->order % queue->workers];
    } else if (queue->masked) {
        task->workerids = queue->worker_mask;
        task->workerids_len = sizeof queue->worker_mask / sizeof *queue->worker_mask;
    }
}

/* StarPU aborts on a read of movable data that nothing has written. That can follow a task that
 * could not be submitted, so the reader gets an empty block instead. */
static void declare_buffers(struct starpu_task *task, const ticket *t)
{
    starpu_data_handle_t *handles = task->dyn_handles ? task->dyn_handles : task->handles;
    enum starpu_data_access_mode *modes = task->dyn_modes ? task->dyn_modes : task->modes;
    for (int k = 0; k < slot_count(&t->task); k++) {
        nc_data *data = data_at(&t->task, k);
        if (!data)
            continue;
        nc_register_data(data, t->queue->movable, &t->queue->swap);
        handles[task->nbuffers] = data->handle;
        modes[task->nbuffers++] = data->movable && !data->written ? STARPU_W : mode_at(&t->task, k);
        data->written = true;
    }
}

/* Make the StarPU task, which owns all that is allocated here. */
static struct starpu_task *make_task(const ticket *draft)
{
    const size_t count = (size_t)buffer_count(&draft->task);
    struct starpu_task *task = starpu_task_create();
    ticket *t = task->cl_arg = malloc(sizeof *t);
    task->cl_arg_free = 1;
    if (count > STARPU_NMAXBUFS) {
        task->dyn_handles = calloc(count, sizeof(starpu_data_handle_t));
        task->dyn_modes = calloc(count, sizeof *task->dyn_modes);
    }
    if (!t || (count > STARPU_NMAXBUFS && (!task->dyn_handles || !task->dyn_modes))) {
        starpu_task_destroy(task);
        return NULL;
    }
    *t = *draft;
    t->starpu = task;
    assert(t->task.argument_size <= sizeof t->argument);
    if (t->task.argument)
        t->task.argument = memcpy(t->argument, t->task.argument, t->task.argument_size);
    task->cl = &t->task.codelet->starpu;
    task->name = t->task.name;
    task->tag_id = (starpu_tag_t)t->task.placement.node; /* labels the task in FxT traces */
    task->prologue_callback_pop_func = t->queue->movable ? on_pop : NULL;
    task->prologue_callback_pop_arg = t;
    task->callback_func = on_end;
    task->callback_arg = t->queue;
    declare_buffers(task, t);
    place(task, t);
    return task;
}

void nc_submit(nc_queue *queue, const nc_task *task)
{
    const ticket draft = {queue, *task, queue->submitted++, queue->batch,
                          .iteration = queue->iteration};
    if (queue->direct) {
        execute(&draft, NULL, 0);
        return;
    }
    struct starpu_task *made = make_task(&draft);
    if (made) {
        nc_count_up(queue);
        nc_check_submission(queue, draft.order, starpu_task_submit(made));
        return;
    }
    nc_note_failure(queue, draft.order,
                    NC_FAIL(NESTCHOL_OUT_OF_MEMORY, "out of memory for a task"));
    for (int k = 0; k < NC_MOST_BUFFERS; k++)
        if (task->data[k] && mode_at(task, k) & STARPU_W)
            nc_submit_discard(queue, task->data[k]);
}
